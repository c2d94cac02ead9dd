#pragma once

#include <string>
#include <vector>

#include "harness/import/loaded_run.h"

namespace assay {

// As `load_runs`, but a file of predictions tells its corpus, method and seed by columns such as
// `dataset`, `model` and `seed`. It is a run for each value of the columns that `by` names, or of
// those three if several models answer the same cases in it.
std::vector<LoadedRun> load_split(const std::vector<RunSource>& sources, const LoadOptions& options,
                                  const std::vector<std::string>& by);

}  // namespace assay
