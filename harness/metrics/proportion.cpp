#include "harness/metrics/proportion.h"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace assay {

double t_95(double degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t(degrees_of_freedom), 0.975);
}

Estimate wilson_interval(double successes, double trials, double quantile) {
  if (trials == 0) return {0, 0, 1};
  const double share = successes / trials;
  const double pull = quantile * quantile / trials;
  const double centre = (share + pull / 2) / (1 + pull);
  const double half_width = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  return {share, share == 0 ? 0 : centre - half_width, share == 1 ? 1 : centre + half_width};
}

Estimate part_interval(double successes, double trials) {
  constexpr double handful = 4;
  Estimate interval = wilson_interval(successes, trials);
  if (trials == 0 || trials > handful) return interval;
  using boost::math::binomial;
  interval.low = std::min(interval.low, binomial::find_lower_bound_on_p(trials, successes, 0.025));
  interval.high =
      std::max(interval.high, binomial::find_upper_bound_on_p(trials, successes, 0.025));
  return interval;
}

void Proportion::add_unit(const UnitTally& unit) {
  sums_.add(unit.amount, unit.weight);
  trials_ += unit.rows;
  squared_weights_ += unit.squared_weights;
}

double Proportion::effective_size() const {
  const auto units = sums_.effective_units();
  if (sums_.is_plain() || sums_.units < 2) return units;
  const double trials = sums_.rows;
  const double share = sums_.amount / trials;
  const double scatter = sums_.scatter_about(share);
  if (scatter <= 1e-12 * sums_.rows_squared) return units;
  // A large unit pulls the share towards itself, and so hides some of its own scatter.
  const auto bessel = [](double count) { return 1 + 1 / std::max(count - 1, 1.0); };
  const double variance =
      bessel(units) * bessel(units) / bessel(sums_.units) * scatter / (trials * trials);
  return std::min(share * (1 - share) / variance, trials * (trials / squared_weights_));
}

Estimate Proportion::at_size(double size) const {
  const double share = std::min(ratio_or_zero(sums_.amount, sums_.rows), 1.0);
  if (sums_.units == 1) return {share, 0, 1};
  const Estimate interval =
      wilson_interval(share * size, size, t_for_units(sums_.effective_units()));
  return {share, interval.low, interval.high};
}

Estimate Proportion::estimate() const {
  return sums_.is_plain() ? wilson_interval(sums_.amount, sums_.rows) : at_size(effective_size());
}

Estimate Proportion::estimate_of_part() const {
  if (sums_.is_plain()) return part_interval(sums_.amount, sums_.rows);
  // With the variance of one more unit, as large as that of a typical row.
  const double unit_share = sums_.rows_squared / sums_.rows / sums_.rows;
  return at_size(1 / (1 / effective_size() + unit_share * unit_share));
}

}  // namespace assay
