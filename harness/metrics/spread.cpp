#include "harness/metrics/spread.h"

#include <algorithm>
#include <cmath>

namespace assay {

void Spread::reach(double other_value) {
  if (std::isnan(other_value)) return;
  fall = std::max(fall, value - other_value);
  rise = std::max(rise, other_value - value);
}

Estimate score_interval(const Spread& spread, double quantile, double lowest, double highest) {
  const double value = spread.value;
  if (std::isnan(value)) return {NAN, NAN, NAN};
  const double centre = value + (spread.rise - spread.fall) / 2;
  const double half_width =
      std::hypot(quantile * std::sqrt(spread.variance), (spread.rise + spread.fall) / 2);
  const double low = centre - std::max(spread.bias, 0.0) - half_width;
  const double high = centre - std::min(spread.bias, 0.0) + half_width;
  return {value, std::min(value, std::max(low, lowest)), std::max(value, std::min(high, highest))};
}

}  // namespace assay
