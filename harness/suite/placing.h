#pragma once

#include <string>
#include <vector>

#include "harness/import/loaded_run.h"

namespace assay {

// Loads the runs, and gives each its corpus, method and seed. Predictions made elsewhere are on one
// corpus if they have the same cases, and take their names from their columns, else their paths.
//
// A file becomes several runs by the columns that `by` names, or if it has several models' answers
// to the same cases.
std::vector<LoadedRun> load_and_place(const std::vector<RunSource>& sources,
                                      const LoadOptions& options,
                                      const std::vector<std::string>& by = {});

}  // namespace assay
