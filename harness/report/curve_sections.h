#pragma once

#include <span>
#include <string>

#include "harness/report/page.h"
#include "harness/score/summary.h"

namespace assay {

// "···├──●───┤····": an estimate on a scale from `least` to `most`.
std::string interval_bar(const Estimate& estimate, double least, double most, std::size_t length);

void render_curves(const Curves& curves, Page& page);
void render_learning_curve(std::span<const LearningPoint> points, Page& page);

}  // namespace assay
