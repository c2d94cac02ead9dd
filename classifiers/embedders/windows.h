#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "support/numerics/vectors.h"

namespace assay {

// Where the windows end that cover `size` items, none longer than `most`: about as few as can be,
// and of about equal length. A window is shortened a little so that the next starts at an item
// that `is_good_start`. No items are one empty window.
std::vector<std::size_t> window_ends(std::size_t size, std::size_t most,
                                     const std::function<bool(std::size_t item)>& is_good_start);

// Adds a window's direction to its text's `sum`, weighted by its length.
void add_window(std::span<float> sum, std::span<const float> window, std::size_t length);

// A zero or non-finite vector has no direction, and is an Error.
void scale_to_unit_length(Vectors& vectors);

}  // namespace assay
