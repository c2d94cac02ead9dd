#include "flaky/jobs/digest/trend.h"

#include <boost/math/distributions/binomial.hpp>

#include <array>

namespace assay::flaky {
namespace {

constexpr std::size_t least_events = 3;
constexpr double level_of_change = 0.05;
constexpr double level_of_absence = 0.2;  // Three events against none pass, between like periods.

// The chance that `side` gets so many of the events, or more.
double chance_of_excess(FlakeRate side, FlakeRate other) {
  if (side.flaky < least_events) return 1;
  const boost::math::binomial split(
      static_cast<double>(side.flaky + other.flaky),
      static_cast<double>(side.builds) / static_cast<double>(side.builds + other.builds));
  return cdf(complement(split, static_cast<double>(side.flaky - 1)));
}

TrendDirection direction_of(FlakeRate before, FlakeRate after) {
  if (before.builds == 0 || after.builds == 0) return TrendDirection::unknown;
  const double rise = chance_of_excess(after, before);
  const double fall = chance_of_excess(before, after);
  if (before.flaky == 0)
    return rise <= level_of_absence ? TrendDirection::appeared : TrendDirection::too_few;
  if (after.flaky == 0)
    return fall <= level_of_absence ? TrendDirection::gone : TrendDirection::too_few;
  if (rise <= level_of_change) return TrendDirection::rising;
  if (fall <= level_of_change) return TrendDirection::falling;
  return before.flaky + after.flaky > least_events ? TrendDirection::steady
                                                   : TrendDirection::too_few;
}

}  // namespace

FlakeTrend trend_between(FlakeRate before, FlakeRate after) {
  return {direction_of(before, after), before, after};
}

std::string_view name_of(TrendDirection direction) {
  constexpr std::array names{"unknown", "too_few", "new", "rising", "steady", "falling", "gone"};
  return names.at(static_cast<std::size_t>(direction));
}

}  // namespace assay::flaky
