#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/unit_sums.h"

namespace assay {

// Standard errors that a difference must have to be found, at 5% two-sided, 80% of the time.
constexpr double detectable_errors = 2.80;

// How two classifiers, a and b, differ on the same rows, gathered a unit at a time.
class PairedDifference {
 public:
  // A unit of `rows` rows, in which b is right `gain` more times than a.
  void add_unit(std::int64_t gain, std::int64_t rows) { add_unit(unweighted_unit(gain, rows)); }

  // A row may also gain more or less than 1, as it does in the size of its error.
  void add_unit(const UnitTally& unit);

  std::int64_t rows() const { return rows_; }
  std::int64_t units() const { return sums_.units; }
  bool has_plain_rows() const { return sums_.is_plain(); }
  double mean() const { return ratio_or_zero(sums_.amount, sums_.rows); }

  // b's accuracy minus a's. The interval is Agresti and Min's, with units for rows: it adds half a
  // unit won by each side, so it is never a point.
  Estimate estimate() const;

  // Of that difference, between units. Nothing with fewer than two.
  std::optional<double> standard_error() const;

  // Exact: if a and b were alike, each unit's gain would as likely have had the other sign. With
  // one row a unit, these are McNemar's test.
  double p_two_sided() const;
  double p_worse() const;

  // What `p_worse` would be if b had lost in every unit in which they differ.
  double least_p() const;

 private:
  // `sign` is 1 for a loss as large as b's, and -1 for a gain.
  double chance_of_as_much(double sign) const;

  UnitSums sums_;
  std::int64_t rows_ = 0;
  std::vector<double> gains_;  // Of the units in which they differ.
};

// Holm's correction: p-values that keep their meaning when all of these tests are made.
std::vector<double> holm(std::span<const double> p_values);

// Holm's correction among only the tests whose `least_p` could reach their share of `alpha`
// (Tarone, 1990). The others get 1.
std::vector<double> tarone(std::span<const PairedDifference> tests, double alpha);

}  // namespace assay
