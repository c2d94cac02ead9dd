#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace assay::flaky {

// JUnit reports over time, as numbers. Nothing here depends on the order in which files were named.

struct TestName {
  std::string id;  // Unique, readable, and the same in every run.
  std::string name;
  std::string suite;
  std::string class_name;
  std::string file;  // Where a report says so.
};

struct TestFailure {
  std::string type;
  std::string message;
  std::string trace;  // Without terminal codes or secrets.
};

enum class TestStatus : std::uint8_t {
  passed,
  failed,  // On every try, with a failure or an error.
  skipped,
  flaky_in_run,  // Failed, and then passed on a retry.
};

constexpr std::uint32_t no_failure = UINT32_MAX;

// What one test did in one run.
struct TestResult {
  std::uint32_t test = 0;
  std::uint32_t failure = no_failure;  // Of the first try that failed.
  TestStatus status = TestStatus::passed;
};

// One run of the suite, from one report or from several that belong together.
struct TestRun {
  std::string source;  // Its file, or its folder.
  std::string commit;  // Empty if unknown.
  double time = 0;     // Seconds since 1970.
  std::string runner;
  std::string platform;  // Empty if unknown.
  std::string seed;
  bool dirty = false;
  std::vector<TestResult> results;  // By test, each at most once.
};

// Of `testcase` elements: a name that occurs twice counts twice.
struct TestTotals {
  std::size_t testcases = 0;
  std::size_t passed = 0;  // Those that passed on a retry too.
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::size_t flaky_in_run = 0;
};

struct TestHistory {
  std::vector<TestName> tests;        // By id.
  std::vector<TestFailure> failures;  // Each different one, sorted.
  std::vector<TestRun> runs;          // Those in the window, oldest first.
  std::size_t older_runs = 0;         // Left out for being before it.
  TestTotals totals;
};

}  // namespace assay::flaky
