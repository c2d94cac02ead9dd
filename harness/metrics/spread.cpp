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
  const double plain = quantile * std::sqrt(spread.variance);
  const double half_width = std::hypot(plain, (spread.rise + spread.fall) / 2);
  // Further units widen one side, and must not narrow the other.
  const double low = std::min(centre - half_width, value - plain) - std::max(spread.bias, 0.0);
  const double high = std::max(centre + half_width, value + plain) - std::min(spread.bias, 0.0);
  return {value, std::min(value, std::max(low, lowest)), std::max(value, std::min(high, highest))};
}

}  // namespace assay
