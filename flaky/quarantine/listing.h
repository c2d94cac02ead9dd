#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flaky/junit/test_history.h"
#include "support/io/files.h"

namespace assay::flaky {

enum class TestRunner : std::uint8_t { pytest, playwright };

inline std::string runner_name(TestRunner runner) {
  return runner == TestRunner::pytest ? "pytest" : "playwright";
}

// Shell commands. Empty for the usual one.
struct RunnerCommands {
  std::string pytest;
  std::string playwright;
  double timeout_seconds = 300;
};

// How JUnit reports name one test of a source file. Playwright may name it once for each project.
struct ReportedAs {
  std::string class_name;
  std::vector<std::string> names;

  bool covers(const TestName& test) const;
  bool operator==(const ReportedAs&) const = default;
};

struct ListedTest {
  std::string id;  // The runner's own.
  ReportedAs reported;
  std::vector<std::string> tags;  // Sorted, without the quarantine's.
  bool quarantined = false;
  std::string traits;    // Whatever else an edit must not change.
  std::string obstacle;  // Why it cannot be tagged alone, if the listing shows that.
  Path file;             // With links resolved.
  std::size_t line = 0;
  std::size_t column = 0;     // Playwright's: from 1, in UTF-16 units.
  std::string pytest_module;  // What the file calls pytest. Empty if it does not import it.
};

struct TestListing {
  std::vector<ListedTest> tests;    // By id.
  std::vector<std::string> errors;  // The files that could not be collected.
  bool knows_tag = true;            // Whether pytest has the marker registered.
  Path config;                      // Where it would be registered; this may not exist.
};

// The runner that may have written a report with this test, going by its names and by `root`.
std::optional<TestRunner> likely_runner(const TestName& test, const Path& root,
                                        const RunnerCommands& commands);

// Asks the runner, in `root`. No test is run.
TestListing list_tests(TestRunner runner, const Path& root, const RunnerCommands& commands);

// Whether the listings are alike, but that the test `id` is now `quarantined`, or now is not.
bool only_tag_changed(const TestListing& before, const TestListing& after, const std::string& id,
                      bool quarantined);

}  // namespace assay::flaky
