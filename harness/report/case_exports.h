#pragma once

#include <span>
#include <string>

#include "corpus/formats/arrow_module.h"
#include "harness/score/summary.h"

namespace assay {

// A row a case, with each run's answer in columns of its own. Of repeats it gives the first, and
// the share that were right.
TextTable table_of_cases(std::span<const LoadedRun> runs);

// A suite a run, and a test a case and repeat.
std::string cases_junit(std::span<const LoadedRun> runs, bool names_corpora);

}  // namespace assay
