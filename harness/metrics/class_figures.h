#pragma once

#include <span>
#include <vector>

#include "harness/metrics/figures.h"

namespace assay {

// `weighed` and `counted` are the run's margins, with its weights and without.
std::vector<ClassFigures> class_figures(const Outcomes& outcomes, const Margins& weighed,
                                        const Margins& counted);

// For sets: each class that a case lacks an answer for, with each that it was wrongly given. Where
// there is no other, the number one past the classes stands in.
std::vector<ConfusionCell> substitutions(std::span<const ConfusionCell> cells,
                                         const LabelSpace& space);

}  // namespace assay
