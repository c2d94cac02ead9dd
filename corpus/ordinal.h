#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/error.h"

namespace assay {

// Where each label lies on the scale: at its number, as "4" and "4 stars" do, or else at its place
// in `order`. NaN for one that has no place.
std::vector<double> label_positions(std::span<const std::string> labels,
                                    std::span<const std::string> order);

// Refuses gold labels that have no place on the scale, or share one.
void require_positions(std::span<const std::string> labels, std::span<const std::string> order,
                       const Place& place);

}  // namespace assay
