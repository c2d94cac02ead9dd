#pragma once

#include <optional>
#include <span>

#include "harness/metrics/estimate.h"

namespace assay {

// How a figure varies between draws of the training cases, or between seeds.
struct DrawSpread {
  double mean = 0;
  std::optional<double> sd;
  double variance_of_mean = 0;
  double degrees_of_freedom = 0;
};

DrawSpread spread_between(std::span<const double> draws);

// Of b minus a: paired if they have as many draws, else as in Welch's test.
DrawSpread spread_of_difference(std::span<const double> a, std::span<const double> b);

// The mean, with an interval in which the error from the test cases, which `by_cases` shows, and
// that from the draws are added as squares.
Estimate over_draws(const DrawSpread& draws, const Estimate& by_cases, double lowest,
                    double highest);

// Two-sided, that the mean is 0, by Student's t with Satterthwaite's degrees of freedom.
double p_over_draws(const DrawSpread& draws, const Estimate& by_cases);

}  // namespace assay
