#pragma once

#include "harness/import/loaded_run.h"

namespace assay {

// Calls `take(prediction, outcome)` for each row of a run, in the order of its outcomes.
template <typename Take>
void for_each_row(const LoadedRun& run, Take take) {
  std::size_t at = 0;
  reread(run, [&](const Prediction& row) { take(row, run.outcomes.rows.at(at++)); });
}

}  // namespace assay
