#include "flaky/tests/group_runs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "support/disjoint_sets.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

using Members = std::vector<std::size_t>;

// The reports that may be one run, by their origins alone.
std::map<std::size_t, Members> of_one_origin(std::span<const NumberedReport> reports) {
  DisjointSets sets(reports.size());
  std::map<std::tuple<Path, std::string, bool>, std::size_t> by_folder;
  std::map<std::tuple<std::string, std::optional<double>, std::string, std::string, bool>,
           std::size_t>
      by_sidecar;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const ReportOrigin& origin = reports[i].origin;
    const bool dirty = origin.dirty.value_or(false);
    if (!origin.run_folder.empty()) {
      sets.join(i,
                by_folder.try_emplace({origin.run_folder, origin.commit, dirty}, i).first->second);
    }
    if (origin.has_sidecar) {
      sets.join(
          i,
          by_sidecar.try_emplace({origin.commit, origin.time, origin.runner, origin.seed, dirty}, i)
              .first->second);
    }
  }
  std::map<std::size_t, Members> groups;
  for (std::size_t i = 0; i < reports.size(); ++i) groups[sets.first_of(i)].push_back(i);
  return groups;
}

// Each report joins the first run after all those that hold one of its tests.
std::vector<Members> without_overlap(const Members& group, std::span<const NumberedReport> reports,
                                     std::vector<std::size_t>& runs_holding) {
  std::vector<Members> runs;
  for (const std::size_t member : group) {
    const std::vector<TestResult>& results = reports[member].results;
    std::size_t run = 0;
    for (const TestResult& result : results) run = std::max(run, runs_holding[result.test]);
    for (const TestResult& result : results) runs_holding[result.test] = run + 1;
    if (run == runs.size()) runs.emplace_back();
    runs[run].push_back(member);
  }
  for (const std::size_t member : group) {
    for (const TestResult& result : reports[member].results) runs_holding[result.test] = 0;
  }
  return runs;
}

std::string listed(std::set<std::string> values) {
  values.erase("");
  return join_some(std::vector(values.begin(), values.end()));
}

Path shared_start(const Path& a, const Path& b) {
  Path shared;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end() && *x == *y; ++x, ++y) {
    shared /= *x;
  }
  return shared;
}

TestRun run_of(const Members& members, std::vector<NumberedReport>& reports) {
  const NumberedReport& first = reports[members.front()];
  TestRun run;
  run.commit = first.origin.commit;
  run.time = first.origin.when();
  run.dirty = first.origin.dirty.value_or(false);
  Path source = first.file.path;
  std::set<std::string> runners;
  std::set<std::string> platforms;
  std::set<std::string> seeds;
  for (const std::size_t member : members) {
    NumberedReport& report = reports[member];
    run.time = std::max(run.time, report.origin.when());
    source = shared_start(source, report.file.path);
    runners.insert(report.origin.runner.empty() ? report.host : report.origin.runner);
    platforms.insert(report.platform);
    seeds.insert(report.origin.seed.empty() ? report.stated_seed : report.origin.seed);
    const std::vector<TestResult> results = std::move(report.results);
    run.results.insert(run.results.end(), results.begin(), results.end());
  }
  if (members.size() > 1) std::ranges::sort(run.results, {}, &TestResult::test);
  run.source = source.empty() ? "." : source.lexically_normal().string();
  run.runner = listed(std::move(runners));
  if (platforms.size() == 1) run.platform = *platforms.begin();
  run.seed = listed(std::move(seeds));
  return run;
}

TestResult* result_of(NumberedReport& report, std::uint32_t test) {
  const auto found = std::ranges::lower_bound(report.results, test, {}, &TestResult::test);
  return found != report.results.end() && found->test == test ? &*found : nullptr;
}

bool passes_alone(NumberedReport& report, std::uint32_t test) {
  const TestResult* const result = result_of(report, test);
  return result != nullptr && result->status == TestStatus::passed &&
         !std::ranges::binary_search(report.repeats, test, {}, &RepeatedTest::test);
}

// Two tests of one name are two in every run of a commit. If another run has the name once, and it
// passes, the repeat was a retry.
void settle_retries(std::vector<NumberedReport>& reports) {
  std::map<std::string, std::vector<NumberedReport*>> by_commit;
  for (NumberedReport& report : reports) {
    if (report.origin.commit.empty() || report.origin.dirty.value_or(false)) continue;
    by_commit[report.origin.commit].push_back(&report);
  }
  for (const auto& [commit, peers] : by_commit) {
    std::map<std::uint32_t, std::vector<TestResult*>> doubtful;
    for (NumberedReport* const report : peers) {
      for (const RepeatedTest& repeat : report->repeats) {
        if (repeat.may_be_retry) doubtful[repeat.test].push_back(result_of(*report, repeat.test));
      }
    }
    for (const auto& entry : doubtful) {
      const auto alone = [&](NumberedReport* peer) { return passes_alone(*peer, entry.first); };
      if (std::ranges::none_of(peers, alone)) continue;
      for (TestResult* const result : entry.second) result->status = TestStatus::flaky_in_run;
    }
  }
}

}  // namespace

std::vector<TestRun> group_runs(std::vector<NumberedReport> reports) {
  settle_retries(reports);
  std::size_t tests = 0;
  std::vector<std::pair<std::string, Path>> names;
  for (const NumberedReport& report : reports) {
    if (!report.results.empty())
      tests = std::max<std::size_t>(tests, report.results.back().test + 1);
    names.emplace_back(natural_order_key(report.file.real.string()), report.file.real);
  }
  std::vector<std::size_t> runs_holding(tests);
  std::vector<std::pair<TestRun, std::size_t>> made;
  for (auto& [first, group] : of_one_origin(reports)) {
    std::ranges::sort(group, {}, [&](std::size_t i) { return std::tie(names[i]); });
    for (const Members& members : without_overlap(group, reports, runs_holding)) {
      made.emplace_back(run_of(members, reports), members.front());
    }
  }
  std::ranges::sort(made, {},
                    [&](const auto& run) { return std::tie(run.first.time, names[run.second]); });
  std::vector<TestRun> runs;
  runs.reserve(made.size());
  for (auto& [run, first] : made) runs.push_back(std::move(run));
  return runs;
}

std::size_t count_runs(std::span<const NumberedReport> reports) {
  return of_one_origin(reports).size();
}

}  // namespace assay::flaky
