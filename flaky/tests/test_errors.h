#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "flaky/clusters/failure_clusters.h"
#include "flaky/tests/timelines.h"

namespace assay::flaky {

constexpr std::size_t least_separate_failures = 3;  // That make a suspect.

// What the errors of one test's failures say about it.
class TestErrors {
 public:
  // `clusters` are the test's own. `lines` are its steps: all in one, or one for each platform.
  // A pass and a failure in different lines are a flip only if `across_lines`.
  TestErrors(const TestHistory& history, const TestTimelines& timelines,
             std::span<const FailureCluster* const> clusters,
             const std::vector<std::span<const TimelineStep>>& lines, bool across_lines);

  // The most failures of one cluster with passes between them, each on a commit that no other run
  // failed. Failures in a row count once.
  std::size_t separate_failures() const { return separate_failures_; }

  // Whether the test was known to flake before this row of failures, with the error of each, and
  // often enough to explain the row. A row of `always_explained` or fewer needs no such rate.
  bool explains(std::span<const TimelineStep> row, std::size_t always_explained) const;

  // 0 for a step with no error.
  std::uint64_t wording_of(const TimelineStep& step) const;

 private:
  struct Flake {
    TimelineStep step;
    bool has_passed_since = false;
  };

  const FailureCluster* cluster_of(const TimelineStep& step) const;
  void add_flips(const TestHistory& history, const TestTimelines& timelines,
                 std::span<const TimelineStep> steps);
  void add_separate_failures(const TestHistory& history, const TestTimelines& timelines,
                             const std::vector<std::span<const TimelineStep>>& lines);

  std::span<const FailureCluster* const> clusters_;
  std::vector<TimelineStep> steps_;  // Of all lines, oldest first.
  std::vector<Flake> flakes_;        // The failures that were by chance.
  std::size_t separate_failures_ = 0;
};

}  // namespace assay::flaky
