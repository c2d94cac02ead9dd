#include "harness/metrics/draws.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "harness/metrics/proportion.h"

namespace assay {

DrawSpread spread_between(std::span<const double> draws) {
  const auto count = static_cast<double>(draws.size());
  const double mean = std::accumulate(draws.begin(), draws.end(), 0.0) / count;
  if (draws.size() < 2) return {mean};
  // Equal draws keep their value to the last digit, so that ties between cells stay ties.
  if (std::ranges::min(draws) == std::ranges::max(draws)) return {draws.front(), 0, 0, count - 1};
  double squares = 0;
  for (const double value : draws) squares += (value - mean) * (value - mean);
  const double variance = squares / (count - 1);
  return {mean, std::sqrt(variance), variance / count, count - 1};
}

DrawSpread spread_of_difference(std::span<const double> a, std::span<const double> b) {
  if (a.size() == b.size()) {
    std::vector<double> differences(a.size());
    std::ranges::transform(b, a, differences.begin(), std::minus());
    return spread_between(differences);
  }
  const DrawSpread first = spread_between(a);
  const DrawSpread second = spread_between(b);
  const auto noise = [](const DrawSpread& side) {
    return ratio_or_zero(std::pow(side.variance_of_mean, 2), side.degrees_of_freedom);
  };
  const double variance = first.variance_of_mean + second.variance_of_mean;
  return {.mean = second.mean - first.mean,
          .variance_of_mean = variance,
          .degrees_of_freedom = ratio_or_zero(variance * variance, noise(first) + noise(second))};
}

Estimate over_draws(const DrawSpread& draws, const Estimate& by_cases, double lowest,
                    double highest) {
  const double by_draws = draws.variance_of_mean > 0
                              ? t_95(draws.degrees_of_freedom) * std::sqrt(draws.variance_of_mean)
                              : 0;
  return {draws.mean,
          std::max(lowest, draws.mean - std::hypot(by_cases.value - by_cases.low, by_draws)),
          std::min(highest, draws.mean + std::hypot(by_cases.high - by_cases.value, by_draws))};
}

double p_over_draws(const DrawSpread& draws, const Estimate& by_cases) {
  const double towards_zero =
      draws.mean > 0 ? by_cases.value - by_cases.low : by_cases.high - by_cases.value;
  const double variance = std::pow(towards_zero / z_95, 2) + draws.variance_of_mean;
  if (draws.mean == 0 || variance == 0) return 1;
  const double freedom =
      draws.variance_of_mean > 0
          ? draws.degrees_of_freedom * std::pow(variance / draws.variance_of_mean, 2)
          : INFINITY;
  return 2 * cdf(boost::math::students_t(freedom), -std::abs(draws.mean) / std::sqrt(variance));
}

}  // namespace assay
