#pragma once

#include <vector>

#include "harness/run/candidate.h"
#include "harness/score/summary.h"

namespace assay {

// Stores the run below `out`, or with none keeps it in memory.
RunSummary run_candidate(const Experiment& experiment, const Candidate& candidate, const Path& out);

// The same for each classifier; see `set_up_candidates`.
std::vector<RunSummary> run_experiment(Experiment& experiment, const Registry& registry,
                                       const Path& out);

// Stores a finished run below `out`, as if it had been made there. Gives its folder.
Path store_run(const RunSummary& run, const Path& out);

}  // namespace assay
