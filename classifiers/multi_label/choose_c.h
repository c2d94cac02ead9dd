#pragma once

#include <cstdint>
#include <span>

#include "classifiers/multi_label/one_label.h"

namespace assay {

// The c at which some of the labels rank their held-out cases best. Clean labels want a high one,
// and noisy labels a low one. `positives` is by label.
double choose_c(const VectorView& view, std::span<const Numbers> positives, const Numbers& folds,
                std::uint64_t seed, std::size_t threads);

}  // namespace assay
