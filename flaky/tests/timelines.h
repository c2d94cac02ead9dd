#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "flaky/junit/test_history.h"

namespace assay::flaky {

constexpr std::uint32_t no_commit = UINT32_MAX;

// A run in which a test was not skipped.
struct TimelineStep {
  std::uint32_t run = 0;
  std::uint32_t failure = no_failure;
  TestStatus status = TestStatus::passed;
};

inline bool failed(const TimelineStep& step) { return step.status == TestStatus::failed; }

struct TestTimeline {
  std::vector<TimelineStep> steps;  // Oldest first.
  std::size_t first_seen = 0;
  std::size_t last_seen = 0;
  bool removed = false;
};

// A history turned on its side: by test, and with numbers for commits.
struct TestTimelines {
  std::vector<TestTimeline> tests;
  std::vector<std::uint32_t> commit_of_run;  // Each below the number of runs, or `no_commit`.
};

// For each run, the first run on its commit.
std::vector<std::uint32_t> number_commits(const std::vector<TestRun>& runs);

TestTimelines timelines_of(const TestHistory& history);

}  // namespace assay::flaky
