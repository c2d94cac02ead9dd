#pragma once

#include "harness/import/loaded_run.h"
#include "harness/import/tool_logs/tool_logs.h"

namespace assay {

// Calls `take(prediction, outcome)` for each row of a run, in the order of its outcomes.
template <typename Take>
void for_each_row(const LoadedRun& run, Take take) {
  if (!run.source.rows &&
      !std::filesystem::is_regular_file(run_address(run.source.predictions).file)) {
    throw Error(Place{run.source.path.string()}, "this format reads its input twice",
                {"save the predictions to a file first"});
  }
  std::size_t at = 0;
  reread(run, [&](const Prediction& row) { take(row, run.outcomes.rows.at(at++)); });
}

}  // namespace assay
