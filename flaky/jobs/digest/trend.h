#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace assay::flaky {

struct FlakeRate {
  std::size_t flaky = 0;  // Builds, however many of their jobs flaked.
  std::size_t builds = 0;
};

enum class TrendDirection : std::uint8_t {
  unknown,
  too_few,
  appeared,
  rising,
  steady,
  falling,
  gone
};

struct FlakeTrend {
  TrendDirection direction = TrendDirection::unknown;
  FlakeRate before;
  FlakeRate after;
};

// If the rate had not changed, the events would fall into the two periods in proportion to their
// builds. A direction is named only when the split is unlikely under that binomial law.
FlakeTrend trend_between(FlakeRate before, FlakeRate after);

// "new", "too_few".
std::string_view name_of(TrendDirection direction);

}  // namespace assay::flaky
