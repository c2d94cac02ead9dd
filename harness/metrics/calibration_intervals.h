#pragma once

#include <cstddef>
#include <span>

#include "harness/metrics/calibration.h"

// Intervals of the figures of confidences, from each unit's influence on them.
namespace assay {

std::size_t count_units(std::span<const Confidence> confidences);

// How many times as much the bins' counts vary as they would if the rows were independent.
double design_effect(std::span<const Confidence> confidences);

// Noise only adds to an ECE, so the low end also has `ece_noise` taken off.
Estimate ece_interval(double value, std::span<const Confidence> confidences);

Estimate brier_interval(double value, std::span<const Confidence> confidences);

Estimate auroc_interval(double value, std::span<const Confidence> confidences);

// Of `mean_gap`.
Estimate gap_interval(std::span<const Confidence> confidences);

}  // namespace assay
