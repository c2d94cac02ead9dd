#include "flaky/tests/timelines.h"

#include <algorithm>
#include <map>
#include <string_view>

namespace assay::flaky {
namespace {

// Another shard, a selection of tests or a rerun of an old commit lacks a test too. So one is
// removed only when half of the others in its last run have since run on newer code, and its
// platform has too.
void mark_removed(const TestHistory& history, const std::vector<std::size_t>& newest_code,
                  const std::map<std::string_view, std::size_t>& newest_on_platform,
                  std::vector<TestTimeline>& tests) {
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    const std::string& platform = history.runs[run].platform;
    if (!platform.empty() && newest_on_platform.at(platform) <= run) continue;
    const std::vector<TestResult>& results = history.runs[run].results;
    const std::size_t went_on = std::ranges::count_if(
        results, [&](const TestResult& result) { return newest_code[result.test] > run; });
    if (went_on == 0 || 2 * went_on < results.size() - 1) continue;
    for (const TestResult& result : results) {
      if (tests[result.test].last_seen == run) tests[result.test].removed = true;
    }
  }
}

}  // namespace

std::vector<std::uint32_t> number_commits(const std::vector<TestRun>& runs) {
  std::map<std::string_view, std::uint32_t> numbers;
  std::vector<std::uint32_t> commit_of_run(runs.size(), no_commit);
  for (std::uint32_t run = 0; run < runs.size(); ++run) {
    if (runs[run].commit.empty()) continue;
    commit_of_run[run] = numbers.try_emplace(runs[run].commit, run).first->second;
  }
  return commit_of_run;
}

TestTimelines timelines_of(const TestHistory& history) {
  TestTimelines timelines{std::vector<TestTimeline>(history.tests.size()),
                          number_commits(history.runs)};
  std::vector<std::size_t> appearances(history.tests.size());
  std::vector<std::size_t> newest_code(history.tests.size());
  std::map<std::string_view, std::size_t> newest_on_platform;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    // Without a commit, the very next run may be another job on the same code.
    const std::uint32_t commit = timelines.commit_of_run[run];
    const std::size_t code = commit != no_commit ? commit : std::max<std::size_t>(run, 1) - 1;
    std::size_t& newest = newest_on_platform[history.runs[run].platform];
    newest = std::max(newest, code);
    for (const TestResult& result : history.runs[run].results) {
      if (appearances[result.test]++ == 0) timelines.tests[result.test].first_seen = run;
      timelines.tests[result.test].last_seen = run;
      newest_code[result.test] = std::max(newest_code[result.test], code);
    }
  }
  for (std::size_t test = 0; test < appearances.size(); ++test) {
    timelines.tests[test].steps.reserve(appearances[test]);
  }
  for (std::uint32_t run = 0; run < history.runs.size(); ++run) {
    for (const TestResult& result : history.runs[run].results) {
      if (result.status == TestStatus::skipped) continue;
      timelines.tests[result.test].steps.push_back({run, result.failure, result.status});
    }
  }
  mark_removed(history, newest_code, newest_on_platform, timelines.tests);
  return timelines;
}

}  // namespace assay::flaky
