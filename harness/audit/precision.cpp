#include "harness/audit/precision.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "corpus/label_sets.h"
#include "harness/metrics/proportion.h"

namespace assay {
namespace {

struct UnitSizes {
  std::size_t cases = 0;
  std::size_t units = 0;
  double effective = 0;  // Kish's: the square of the sum of sizes, over the sum of their squares.
};

UnitSizes unit_sizes(const Cases& cases) {
  std::unordered_map<std::string_view, std::size_t> groups;
  std::size_t units = 0;
  std::size_t squares = 0;
  for (const Case* item : cases) {
    const std::size_t before = item->group.empty() ? 0 : groups[item->group]++;
    if (before == 0) ++units;
    squares += 2 * before + 1;
  }
  const auto count = static_cast<double>(cases.size());
  return {cases.size(), units, ratio_or_zero(count * count, squares)};
}

Estimate interval_at(double accuracy, const UnitSizes& sizes) {
  const bool grouped = sizes.units < sizes.cases;
  if (grouped && sizes.units == 1) return {accuracy, 0, 1};
  return wilson_interval(accuracy * sizes.effective, sizes.effective,
                         grouped ? t_95(sizes.units - 1) : z_95);
}

// The same corpus with more or fewer units.
UnitSizes scaled(const UnitSizes& sizes, std::size_t units) {
  const double factor = ratio_or_zero(units, sizes.units);
  return {(sizes.cases * units + sizes.units - 1) / sizes.units, units, sizes.effective * factor};
}

}  // namespace

CorpusPrecision precision_of(const Cases& scored, std::string scored_on,
                             const CorpusPrecisionOptions& options) {
  const UnitSizes sizes = unit_sizes(scored);
  const std::size_t needed = *std::ranges::partition_point(
      std::views::iota(std::size_t{1}, std::size_t{1} << 32), [&](std::size_t units) {
        return margin_of(interval_at(options.accuracy, scaled(sizes, units))) > options.margin;
      });
  CorpusPrecision precision{.scored_on = std::move(scored_on),
                            .cases = sizes.cases,
                            .units = sizes.units,
                            .effective_size = sizes.effective,
                            .interval = interval_at(options.accuracy, sizes),
                            .wanted_margin = options.margin,
                            .units_needed = needed,
                            .cases_needed = scaled(sizes, needed).cases};
  std::map<std::string, Cases> by_label;
  for (const Case* item : scored) {
    for (const std::string& label : members_of(item->label)) by_label[label].push_back(item);
  }
  for (const auto& [label, cases] : by_label) {
    const UnitSizes of_label = unit_sizes(cases);
    if (precision.rarest_units != 0 && of_label.units >= precision.rarest_units) continue;
    precision.rarest_label = label;
    precision.rarest_units = of_label.units;
    precision.rarest_interval = interval_at(options.accuracy, of_label);
  }
  return precision;
}

}  // namespace assay
