#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "flaky/clusters/likeness.h"
#include "flaky/junit/test_history.h"

namespace assay::flaky {

// Failures that seem to have one root cause.
struct FailureCluster {
  std::string id;                       // The same from one report to the next.
  std::string title;                    // The error's head, on one line.
  std::uint32_t example = 0;            // Of the history's failures.
  std::vector<std::uint32_t> failures;  // All of them, ascending.
  std::vector<std::uint64_t> wordings;  // Of each: equal only if they read the same once masked.
  std::vector<std::uint32_t> tests;
  std::size_t occurrences = 0;
  std::size_t first_run = 0;
  std::size_t last_run = 0;
  bool is_new = false;  // Whether a baseline was given and lacks it.
  std::string cause;    // One line from a classifier, if one was asked.
};

// By impact, the largest first.
std::vector<FailureCluster> cluster_failures(const TestHistory& history,
                                             const ClusterSettings& settings);

}  // namespace assay::flaky
