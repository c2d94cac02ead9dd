#pragma once

#include <span>
#include <string>

#include "harness/score/summary.h"

namespace assay {

// A row a case, with each run's answer in columns of its own. Of repeats it gives the first, and
// the share that were right.
std::string cases_csv(std::span<const LoadedRun> runs);
std::string cases_parquet(std::span<const LoadedRun> runs);

// A suite a run, and a test a case and repeat.
std::string cases_junit(std::span<const LoadedRun> runs);

}  // namespace assay
