#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "flaky/report/tests_report.h"
#include "flaky/tests/analyze_tests.h"
#include "flaky/tests/verdict_names.h"
#include "support/parallel.h"
#include "support/text/iso_time.h"

namespace assay::flaky {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json finding_json(const TestFinding& finding, const TestHistory& history) {
  const auto time_of = [&](std::optional<std::size_t> run) {
    return run && *run < history.runs.size() ? Json(iso_time(history.runs[*run].time)) : Json();
  };
  Json commits = Json::array();
  for (const CommitTally& tally : finding.commits) {
    commits.push_back({{"commit", tally.commit},
                       {"passed", tally.passed},
                       {"failed", tally.failed},
                       {"flaky_in_run", tally.flaky_in_run}});
  }
  const TestName& test = history.tests[finding.test];
  return {{"id", test.id},
          {"name", test.name},
          {"verdict", name_of(finding.verdict)},
          {"confidence", name_of(finding.confidence)},
          {"reason", finding.reason},
          {"suite", test.suite},
          {"class_name", test.class_name},
          {"file", test.file},
          {"new", finding.is_new},
          {"since_commit", text_or_null(finding.since_commit)},
          {"platforms", finding.platforms},
          {"flake_rate", finding.flake_rate},
          {"flips", finding.flips},
          {"pairs", finding.pairs},
          {"runs", finding.runs},
          {"failures", finding.failures},
          {"first_seen", time_of(finding.first_seen)},
          {"last_seen", time_of(finding.last_seen)},
          {"first_failure", time_of(finding.first_failure)},
          {"last_failure", time_of(finding.last_failure)},
          {"removed", finding.removed},
          {"failing_seeds", finding.failing_seeds},
          {"signatures", finding.signatures},
          {"commits_left_out", finding.commits_left_out},
          {"commits", std::move(commits)}};
}

// A line each, written on every core: a large suite has too many to hold as a tree.
Json findings_json(const TestAnalysis& analysis) {
  Json::array_t lines(analysis.findings.size());
  parallel_for(lines.size(), 0, [&](std::size_t at) {
    Json finding = finding_json(analysis.findings[at], analysis.history);
    redact_keys_in(finding);
    lines[at] = verbatim_json(dump_json(finding));
  });
  return lines;
}

Json cluster_json(const FailureCluster& cluster, const TestHistory& history) {
  std::vector<std::string> tests;
  tests.reserve(cluster.tests.size());
  for (const std::uint32_t test : cluster.tests) tests.push_back(history.tests[test].id);
  return {{"id", cluster.id},
          {"occurrences", cluster.occurrences},
          {"tests", tests},
          {"title", cluster.title},
          {"new", cluster.is_new},
          {"cause", text_or_null(cluster.cause)},
          {"first_seen", iso_time(history.runs[cluster.first_run].time)},
          {"last_seen", iso_time(history.runs[cluster.last_run].time)}};
}

std::vector<std::string> regressions_of(const TestAnalysis& analysis, bool is_new) {
  std::vector<std::string> ids;
  for (const TestFinding& finding : analysis.findings) {
    if (finding.verdict == TestVerdict::regression && finding.is_new == is_new) {
      ids.push_back(analysis.history.tests[finding.test].id);
    }
  }
  std::ranges::sort(ids);
  return ids;
}

Json window_json(const TestHistory& history) {
  const bool any = !history.runs.empty();
  return {{"runs", history.runs.size()},
          {"older_runs", history.older_runs},
          {"runs_without_commit", std::ranges::count(history.runs, "", &TestRun::commit)},
          {"from", any ? Json(iso_time(history.runs.front().time)) : Json()},
          {"to", any ? Json(iso_time(history.runs.back().time)) : Json()}};
}

}  // namespace

void to_json(Json& json, const TestsReport& report) {
  const TestAnalysis& analysis = *report.analysis;
  const TestTotals& totals = analysis.history.totals;
  json["headline"] = analysis.headline;
  json["passed"] = new_regressions(analysis) == 0;
  json["window"] = window_json(analysis.history);
  json["totals"] = {{"testcases", totals.testcases},
                    {"passed", totals.passed},
                    {"failed", totals.failed},
                    {"skipped", totals.skipped},
                    {"flaky_in_run", totals.flaky_in_run}};
  for (const TestVerdict verdict :
       {TestVerdict::regression, TestVerdict::flaky, TestVerdict::suspect, TestVerdict::stable,
        TestVerdict::needs_data}) {
    json["verdicts"][name_of(verdict)] = tests_judged(analysis, verdict);
  }
  json["new_regressions"] = regressions_of(analysis, true);
  json["baseline"] = !analysis.has_baseline ? Json()
                                            : Json{{"known", regressions_of(analysis, false)},
                                                   {"resolved", analysis.resolved},
                                                   {"unconfirmed", analysis.unconfirmed},
                                                   {"vanished", analysis.vanished}};
  json["tests"] = findings_json(analysis);
  json["causes"] = text_or_null(analysis.causes);
  json["clusters"] = Json::array();
  for (const FailureCluster& cluster : analysis.clusters) {
    json["clusters"].push_back(cluster_json(cluster, analysis.history));
  }
  json["quarantined"] = Json::array();
  for (const QuarantineProgress& progress : analysis.quarantined) {
    json["quarantined"].push_back({{"id", progress.test},
                                   {"clean_passes", progress.clean_passes},
                                   {"needed", progress.needed},
                                   {"issue_url", text_or_null(progress.issue_url)}});
  }
}

void to_json(Json& json, const TestStory& story) {
  constexpr std::array statuses{"passed", "failed", "skipped", "flaky_in_run"};
  json["test"] = finding_json(*story.finding, story.analysis->history);
  json["test"].erase("new");
  json["runs"] = Json::array();
  for (const StoryStep& step : story.steps) {
    json["runs"].push_back({{"time", iso_time(step.run->time)},
                            {"commit", text_or_null(step.run->commit)},
                            {"dirty", step.run->dirty},
                            {"runner", text_or_null(step.run->runner)},
                            {"platform", text_or_null(step.run->platform)},
                            {"seed", text_or_null(step.run->seed)},
                            {"source", step.run->source},
                            {"status", statuses.at(static_cast<std::size_t>(step.status))},
                            {"change", text_or_null(step.note)},
                            {"cluster", step.cluster != nullptr ? Json(step.cluster->id) : Json()},
                            {"error", text_or_null(step.error)}});
  }
}

}  // namespace assay::flaky
