#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "flaky/clusters/failure_clusters.h"

namespace assay::flaky {

struct CauseOptions {
  std::optional<Spec> spec;  // Absent: a local Ollama, else Claude if a key is set, else none.
  std::string task;          // Empty: that of the model, else ci-failures.
  std::size_t most_clusters = 20;
};

// Sets `cause`, and nothing else, of the first clusters, and returns a line that says who was asked
// about how many. It never throws: whatever goes wrong is one notice, and if no cause came of it,
// the line is empty.
std::string explain_clusters(std::vector<FailureCluster>& clusters, const TestHistory& history,
                             const CauseOptions& options, const Registry& registry,
                             Context context);

}  // namespace assay::flaky
