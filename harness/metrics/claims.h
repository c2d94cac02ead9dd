#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/calibration.h"
#include "harness/metrics/coverage.h"
#include "harness/metrics/figures.h"

namespace assay {

// Sorting the claims is the dearest step of a large run's figures. These take them sorted, from
// `sorted_claims(outcomes.rows)`, so that it is done once.
Calibration calibration(const Outcomes& outcomes, std::span<const Claim> claims);
Coverage coverage_of(const Outcomes& outcomes, std::span<const Claim> claims,
                     std::optional<LabelId> abstention);

// `compute_figures` with `calibration` left empty: all that needs no claims.
Figures figures_of_labels(const Outcomes& outcomes, std::uint64_t seed);

}  // namespace assay
