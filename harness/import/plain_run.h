#pragma once

#include <cstddef>
#include <optional>

#include "harness/import/loaded_run.h"

namespace assay {

struct PlainOptions {
  bool keep_ids = true;  // If not, `LoadedRun::ids` stays empty, which saves most of the time.
  std::size_t piece_bytes = mebibyte / 2;
};

// What `load_run` gives, read on every core, for a file of nothing but ids, labels, predictions and
// confidences, as programs write them. Nothing for any other file, and for one that would draw an
// error or a warning: those are for the general reader.
std::optional<LoadedRun> load_plain_run(const RunSource& source, const LoadOptions& options,
                                        const PlainOptions& plain = {});

// For a run that will be neither paired with another nor dealt into folds.
LoadedRun load_run_alone(const RunSource& source, const LoadOptions& options);

}  // namespace assay
