#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/compare/gate_checks.h"

namespace assay {

// What a run is tested against. They are often one run.
struct References {
  std::shared_ptr<const LoadedRun> baseline;  // The newest that passed its gate, or would have.
  std::shared_ptr<const LoadedRun> anchor;    // It stays put, so that small drops add up.
};

// From a history's runs, oldest first. Nothing if none can be read.
std::optional<References> references_in(std::vector<RunSource> line, const LoadedRun& run,
                                        const GateOptions& options);

}  // namespace assay
