#pragma once

#include <string>

#include "harness/score/summary.h"

namespace assay {

// FIGURE=X, of --min or --max.
struct Bound {
  std::string figure;
  double limit = 0;
  bool is_minimum = true;
};

Bound parse_bound(const std::string& text, bool is_minimum);

// A figure by its key in the run's JSON ("accuracy", "calibration.ece", "accuracy.low"), by a short
// name ("ece", "cost"), or as "recall:LABEL". One that is unknown or null is an Error.
double figure_of(const RunSummary& run, const std::string& figure);

// Of each case, the share of its repeats that are right.
std::vector<double> pass_rates(const Outcomes& outcomes);

}  // namespace assay
