#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "flaky/junit/junit_origin.h"
#include "flaky/junit/test_history.h"

namespace assay::flaky {

// A test that has several `testcase` elements in one report.
struct RepeatedTest {
  std::uint32_t test = 0;
  bool may_be_retry = false;  // It failed and then passed, and stands as failed for now.
};

// One report, with its tests numbered as in the history.
struct NumberedReport {
  JunitFile file;
  ReportOrigin origin;
  bool is_junit = false;
  std::string stated_seed;  // In the XML.
  std::string host;         // Likewise.
  std::string platform;
  std::vector<TestResult> results;    // By test.
  std::vector<RepeatedTest> repeats;  // By test.
};

// Oldest first. Reports are one run when they share a SHA_TIMESTAMP folder or their sidecars agree,
// and no test is in two of them.
std::vector<TestRun> group_runs(std::vector<NumberedReport> reports);

// For reports that were not read, so that none is known to overlap another.
std::size_t count_runs(std::span<const NumberedReport> reports);

}  // namespace assay::flaky
