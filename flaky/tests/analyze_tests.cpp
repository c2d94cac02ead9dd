#include "flaky/tests/analyze_tests.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text/text.h"

namespace assay::flaky {
namespace {

void list_signatures(TestAnalysis& analysis) {
  std::vector<std::vector<std::string>> of_test(analysis.history.tests.size());
  for (const FailureCluster& cluster : analysis.clusters) {
    for (const std::uint32_t test : cluster.tests) of_test[test].push_back(cluster.id);
  }
  for (TestFinding& finding : analysis.findings) {
    finding.signatures = std::move(of_test[finding.test]);
  }
}

bool lists_all(const TestBaseline::ListsByTest& lists, const std::string& id,
               const std::vector<std::string>& sorted) {
  const auto list = lists.find(id);
  return list != lists.end() && !sorted.empty() && std::ranges::includes(list->second, sorted);
}

void compare_with(const TestBaseline& baseline, TestAnalysis& analysis) {
  std::set<std::string> vanished = baseline.regressions;
  for (TestFinding& finding : analysis.findings) {
    const std::string& id = analysis.history.tests[finding.test].id;
    if (!baseline.regressions.contains(id)) {
      if (finding.verdict != TestVerdict::regression) continue;
      finding.is_new = !lists_all(baseline.failing, id, finding.open_errors);
      if (!finding.is_new) finding.reason += "; it already failed so in the baseline";
      continue;
    }
    if (finding.removed && !finding.passes_now) continue;
    vanished.erase(id);
    if (finding.verdict == TestVerdict::regression) {
      finding.is_new =
          baseline.platforms.contains(id) && !lists_all(baseline.platforms, id, finding.platforms);
      continue;
    }
    (finding.passes_now ? analysis.resolved : analysis.unconfirmed).push_back(id);
  }
  std::ranges::sort(analysis.resolved);
  std::ranges::sort(analysis.unconfirmed);
  analysis.vanished.assign(vanished.begin(), vanished.end());
  for (FailureCluster& cluster : analysis.clusters) {
    cluster.is_new = analysis.has_baseline && !baseline.clusters.contains(cluster.id);
  }
}

std::string in_words(std::size_t number) {
  constexpr std::array words{"no",   "one", "two",   "three", "four",
                             "five", "six", "seven", "eight", "nine"};
  return number < words.size() ? words.at(number) : with_commas(number);
}

std::string headline_of(const TestAnalysis& analysis) {
  std::size_t failures = 0;
  for (const TestFinding& finding : analysis.findings) failures += finding.failures;
  if (failures == 0) {
    return fmt::format("No failures in {} of {}.", counted(analysis.history.runs.size(), "run"),
                       counted(analysis.findings.size(), "test"));
  }
  std::string headline = counted(failures, "failure");
  if (!analysis.clusters.empty()) {
    headline += (failures == 1 ? " is " : " are ") + counted(analysis.clusters.size(), "bug");
  }
  const auto add = [&](std::size_t number, const char* one, const char* several) {
    if (number > 0)
      headline += fmt::format("; {} {}", in_words(number), number == 1 ? one : several);
  };
  const std::size_t fresh = new_regressions(analysis);
  if (fresh == 0) headline += "; no new regression";
  add(fresh, "is a new regression", "tests are new regressions");
  add(tests_judged(analysis, TestVerdict::regression) - fresh, "regression is known",
      "regressions are known");
  add(tests_judged(analysis, TestVerdict::flaky), "test is flaky", "tests are flaky");
  add(tests_judged(analysis, TestVerdict::suspect), "test is suspect", "tests are suspect");
  return headline + ".";
}

}  // namespace

TestAnalysis analyze_tests(TestHistory history, const VerdictSettings& verdicts,
                           const ClusterSettings& clusters,
                           const std::optional<TestBaseline>& baseline) {
  TestAnalysis analysis;
  analysis.history = std::move(history);
  analysis.clusters = cluster_failures(analysis.history, clusters);
  analysis.findings = judge_tests(analysis.history, verdicts, analysis.clusters);
  analysis.has_baseline = baseline.has_value();
  list_signatures(analysis);
  compare_with(baseline.value_or(TestBaseline{}), analysis);
  analysis.headline = headline_of(analysis);
  return analysis;
}

std::size_t tests_judged(const TestAnalysis& analysis, TestVerdict verdict) {
  return std::ranges::count(analysis.findings, verdict, &TestFinding::verdict);
}

std::size_t new_regressions(const TestAnalysis& analysis) {
  return std::ranges::count_if(analysis.findings, &TestFinding::is_new);
}

}  // namespace assay::flaky
