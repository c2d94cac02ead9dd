#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "flaky/tests/test_analysis.h"

namespace assay::flaky {

// By its id, else its name, else a part of its id that no other has. An error lists the tests that
// fit, or else the nearest.
std::uint32_t find_test(const TestHistory& history, const std::string& wanted);

struct StoryStep {
  const TestRun* run = nullptr;
  TestStatus status = TestStatus::passed;
  const FailureCluster* cluster = nullptr;
  std::string error;  // On one line.
  std::string note;   // What this run adds to the verdict.
};

// One test, run by run. It points into the analysis.
struct TestStory {
  const TestAnalysis* analysis = nullptr;
  const TestFinding* finding = nullptr;
  std::vector<StoryStep> steps;
};

TestStory story_of(const TestAnalysis& analysis, std::uint32_t test);

}  // namespace assay::flaky
