#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/label_space.h"

namespace assay {

// The labels that a case's annotators gave it, of which there are at least two.
struct Ratings {
  std::vector<LabelId> labels;
  std::uint32_t unit = 0;
  double weight = 1;
};

// Krippendorff's alpha, with the jackknife's interval. Ordered labels, which must be numbered along
// their scale, have his ordinal distance, and sets the number of labels in which they differ.
// Nothing if every label is the same.
std::optional<Estimate> krippendorff_alpha(std::span<const Ratings> cases, const Classes& classes);

}  // namespace assay
