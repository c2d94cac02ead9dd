#include "harness/metrics/jackknife.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "support/parallel.h"
#include "support/random.h"

namespace assay {

Jackknife::Jackknife(std::span<const std::int64_t> cell_counts) {
  for (std::uint32_t cell = 0; cell < cell_counts.size(); ++cell) {
    kinds_.push_back({{{cell, 1}}, cell_counts[cell]});
    sizes_.units += cell_counts[cell];
    sizes_.rows = sizes_.rows_squared = static_cast<double>(sizes_.units);
  }
  bundle_if_many();
}

Jackknife::Jackknife(std::vector<CellRow> rows) {
  std::ranges::sort(rows, {}, [](CellRow row) { return std::uint64_t{row.unit} << 32 | row.cell; });
  std::map<std::vector<CellCount>, std::int64_t> alike;
  std::vector<CellCount> cells;
  double size = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (cells.empty() || cells.back().cell != rows[at].cell) cells.push_back({rows[at].cell, 0});
    cells.back().count += rows[at].weight;
    size += rows[at].weight;
    if (at + 1 == rows.size() || rows[at + 1].unit != rows[at].unit) {
      if (size > 0) ++alike[cells];
      sizes_.add(0, std::exchange(size, 0));
      cells.clear();
    }
  }
  for (const auto& [kind, units] : alike) kinds_.push_back({kind, units});
  bundle_if_many();
}

// Random bundles of units vary as the units do, and bound the cost.
void Jackknife::bundle_if_many() {
  constexpr std::size_t most_kinds = 2000;
  if (kinds_.size() <= most_kinds) return;
  std::vector<UnitKind> bundles(most_kinds, {.units = 1});
  Random random(0);
  for (const UnitKind& kind : kinds_) {
    for (std::int64_t unit = 0; unit < kind.units; ++unit) {
      std::vector<CellCount>& cells = bundles[random.below(most_kinds)].cells;
      cells.insert(cells.end(), kind.cells.begin(), kind.cells.end());
    }
  }
  kinds_ = std::move(bundles);
}

std::vector<Spread> Jackknife::spreads(const FiguresWithout& figures_without) const {
  const std::vector<double> values = figures_without({});
  std::vector<std::vector<double>> without(kinds_.size());
  parallel_for(kinds_.size(), 0,
               [&](std::size_t kind) { without[kind] = figures_without(kinds_[kind].cells); });
  std::vector<Spread> spreads;
  for (std::size_t figure = 0; figure < values.size(); ++figure) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      const double change = without[kind][figure] - values[figure];
      if (std::isnan(change)) continue;
      count += kinds_[kind].units;
      sum += kinds_[kind].units * change;
      squares += kinds_[kind].units * change * change;
    }
    const double kept = ratio_or_zero(count - 1, count);
    spreads.push_back({.value = values[figure],
                       .variance = kept * std::max(0.0, squares - ratio_or_zero(sum * sum, count)),
                       .bias = kept * sum});
  }
  return spreads;
}

}  // namespace assay
