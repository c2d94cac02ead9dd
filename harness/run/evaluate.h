#pragma once

#include <vector>

#include "harness/run/experiment.h"
#include "harness/score/summary.h"

namespace assay {

// Runs each classifier (see `enter`) and stores its run below `out`.
std::vector<RunSummary> evaluate(Experiment& experiment, std::vector<Spec> specs,
                                 const Registry& registry, const Path& out);

}  // namespace assay
