#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/compare/gate_checks.h"

namespace assay {

// The runs that `paths` name. A folder of runs stands for the newest of each classifier in it.
// If that one is unfinished, it is refused, or with `pass_over_unfinished` left out with a notice.
std::vector<RunSource> runs_to_judge(const std::vector<std::string>& paths, const Notify& notify,
                                     bool pass_over_unfinished = false);

// What a run is tested against. They are often one run.
struct References {
  std::shared_ptr<const LoadedRun> baseline;  // The newest that passed its gate, or would have.
  std::shared_ptr<const LoadedRun> anchor;    // It stays put, so that small drops add up.
};

// From a history's runs, oldest first. Nothing if none can be read.
std::optional<References> references_in(std::vector<RunSource> line, const LoadedRun& run,
                                        const GateOptions& options);

}  // namespace assay
