#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/score/summary.h"

namespace assay {

// For each row, a hash of its id, else of its content: what folds are dealt by.
std::vector<std::uint64_t> row_keys(const LoadedRun& run);

// Adds the floor, the conformal sets and the recalibration, if `options` ask for them.
void add_thresholds(const LoadedRun& run, const SummaryOptions& options, std::uint64_t seed,
                    RunSummary& summary);

}  // namespace assay
