#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flaky/clusters/failure_clusters.h"
#include "flaky/junit/test_history.h"

namespace assay::flaky {

enum class TestVerdict : std::uint8_t { regression, flaky, suspect, stable, needs_data };
enum class Certainty : std::uint8_t { low, medium, high };

struct VerdictSettings {
  double flake_threshold = 0.2;
  std::size_t min_runs = 3;
  std::size_t regression_runs = 2;
  std::size_t confident_flips = 2;  // For a flaky test's high confidence.
  std::size_t confident_runs = 10;  // For a stable test's.
};

struct CommitTally {
  std::string commit;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t flaky_in_run = 0;
};

// What the history says of one test. Runs are named by their place in the history.
struct TestFinding {
  std::uint32_t test = 0;
  TestVerdict verdict = TestVerdict::needs_data;
  Certainty confidence = Certainty::low;
  std::string reason;
  double flake_rate = 0;  // Flips over consecutive pairs of runs on one commit.
  std::size_t flips = 0;
  std::size_t pairs = 0;
  std::size_t runs = 0;      // Skips aside.
  std::size_t failures = 0;  // Runs in which a try failed.
  std::optional<std::size_t> first_failure;
  std::optional<std::size_t> last_failure;
  std::string since_commit;              // Where a regression began.
  std::vector<std::string> platforms;    // Or runners: where it is one, if not everywhere.
  std::vector<std::string> open_errors;  // Digests of those that no pass has followed, sorted.
  bool is_new = false;                   // A regression that the baseline lacks.
  std::vector<CommitTally> commits;      // Empty for a test that never failed.
  std::vector<std::string> failing_seeds;
  std::vector<std::string> signatures;  // The ids of its failures' clusters.
  std::size_t commits_left_out = 0;     // Of a long history's tallies.
  std::size_t first_seen = 0;           // In any report, even as skipped.
  std::size_t last_seen = 0;
  bool passes_now = false;  // Whether it passed the last time that it ran, on each platform.
  std::string TestRun::* paired_by = nullptr;  // What a pair must share beside its commit, if any.
  bool removed = false;  // Whether the tests that ran beside it have gone on without it.
};

// A finding for each test, by flake rate and then runs. It leaves `signatures` and `is_new` alone.
std::vector<TestFinding> judge_tests(const TestHistory& history, const VerdictSettings& settings,
                                     std::span<const FailureCluster> clusters);

}  // namespace assay::flaky
