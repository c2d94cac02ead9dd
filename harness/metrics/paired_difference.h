#pragma once

#include <cstdint>
#include <map>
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
  void add_unit(std::int64_t gain, std::int64_t rows);

  std::int64_t rows() const { return sums_.rows; }
  std::int64_t units() const { return sums_.units; }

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
  double chance_of_losing_at_least(std::int64_t lost) const;

  UnitSums sums_;
  std::int64_t lost_ = 0;
  std::map<std::int64_t, std::int64_t> units_by_size_of_gain_;
};

// Holm's correction: p-values that keep their meaning when all of these tests are made.
std::vector<double> holm(std::span<const double> p_values);

// Holm's correction among only the tests whose `least_p` could reach their share of `alpha`
// (Tarone, 1990). The others get 1.
std::vector<double> tarone(std::span<const PairedDifference> tests, double alpha);

}  // namespace assay
