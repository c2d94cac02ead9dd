#pragma once

#include <vector>

#include "harness/run/experiment.h"
#include "harness/score/summary.h"

namespace assay {

// Runs each classifier (see `set_up_candidates`) and stores its run below `out`, or with none keeps
// it in memory.
std::vector<RunSummary> run_experiment(Experiment& experiment, const Registry& registry,
                                       const Path& out);

}  // namespace assay
