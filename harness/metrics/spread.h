#pragma once

#include "harness/metrics/estimate.h"

namespace assay {

// How a figure moves with the units that it is made of.
struct Spread {
  double value = 0;
  double variance = 0;
  double bias = 0;
  // The most that it would fall and rise with t² more units, which is about four. Units that all
  // agree have no variance, and these keep the interval open.
  double fall = 0;
  double rise = 0;

  void reach(double other_value);
};

// Wilson's score interval, carried over to any figure, about both the value and the value less its
// bias. `quantile` is t.
Estimate score_interval(const Spread& spread, double quantile, double lowest, double highest);

}  // namespace assay
