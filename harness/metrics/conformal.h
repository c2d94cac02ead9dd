#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/outcomes.h"

namespace assay {

// Split conformal prediction: a case's set is every label with a probability of `threshold` or
// more.
struct ConformalSets {
  double target = 0;
  double threshold = 0;
  std::size_t choosing_rows = 0;
  std::size_t held_out_rows = 0;
  Estimate coverage;               // How often a held-out row's set holds its gold label.
  std::vector<std::size_t> sizes;  // The held-out rows whose sets have 0, 1, 2... labels.

  double mean_size() const;
};

// All but the sizes. It chooses on the rows whose `half_of_row` is 0. A row with no probabilities
// gives its gold label none. With too few units the threshold is 0, and a set has every label.
ConformalSets conformal_sets(const Outcomes& outcomes, std::span<const std::uint8_t> half_of_row,
                             double target);

}  // namespace assay
