#pragma once

#include <algorithm>
#include <cstdint>

#include "harness/metrics/estimate.h"
#include "harness/metrics/unit_sums.h"

namespace assay {

// The normal distribution's 97.5% point.
constexpr double z_95 = 1.959963984540054;

// Student's 97.5% point.
double t_95(double degrees_of_freedom);

// The same for a mean of so many units. One alone tells nothing, and its t spans any range.
inline double t_for_units(double units) { return units > 1 ? t_95(std::max(units - 1, 1.0)) : 1e3; }

// Wilson's score interval. With no trials the value is 0, and the interval is all of [0, 1].
Estimate wilson_interval(double successes, double trials, double quantile = z_95);

// For a part of a run, such as a label's recall. Wilson's misses too often on a handful of trials,
// so there it is widened to Clopper and Pearson's.
Estimate part_interval(double successes, double trials);

// A share of rows, such as accuracy, gathered a unit at a time.
class Proportion {
 public:
  // A unit with `trials` rows that count, `successes` of them right.
  void add_unit(std::int64_t successes, std::int64_t trials) {
    add_unit(unweighted_unit(successes, trials));
  }
  void add_unit(const UnitTally& unit);

  std::int64_t trials() const { return trials_; }

  // The number of independent rows that would vary as much as these units do. With weights it is at
  // most Kish's effective size.
  double effective_size() const;

  // Wilson's interval: plain when each unit is one row, else at the effective size with Student's
  // t.
  Estimate estimate() const;

  // The same with more room, since a few large units can make up most of a part.
  Estimate estimate_of_part() const;

 private:
  Estimate at_size(double size) const;

  UnitSums sums_;
  std::int64_t trials_ = 0;
  double squared_weights_ = 0;
};

}  // namespace assay
