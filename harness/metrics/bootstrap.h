#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/table_sampler.h"
#include "support/random.h"

namespace assay {

constexpr std::size_t bootstrap_draws = 2000;

// A row, as the bootstrap sees it: its unit, and the cell of a table that it counts in.
struct CellRow {
  std::uint32_t unit = 0;
  std::uint32_t cell = 0;
};

// Draws whole units with replacement, and gives the table that they add up to. Units with the same
// cells are drawn together, by one multinomial count, so the cost of a draw follows the number of
// different units and not the number of cases.
class Resampler {
 public:
  // Each of the cases counted is a unit of its own.
  explicit Resampler(std::span<const std::int64_t> cell_counts);
  Resampler(std::vector<CellRow> rows, std::size_t cell_count);

  // The count in each cell.
  std::vector<std::int64_t> draw(Random& random) const;

 private:
  struct Entry {
    std::uint32_t cell;
    std::uint32_t count;
    auto operator<=>(const Entry&) const = default;
  };
  struct UnitKind {
    std::vector<Entry> entries;
    std::int64_t units;
  };

  std::vector<std::int64_t> draw_kinds(Random& random) const;

  std::size_t cell_count_;
  std::optional<TableSampler> large_table_;  // If present, it makes the draws.
  std::vector<UnitKind> kinds_;
  std::int64_t unit_count_ = 0;
  std::vector<std::uint32_t> kind_of_unit_;  // Filled only where drawing one by one is quicker.
};

using FiguresOfTable = std::function<std::vector<double>(std::span<const std::int64_t> counts)>;

// Each figure of the observed table, with its interval over seeded draws. NaN is undefined.
std::vector<Estimate> bootstrap_intervals(const Resampler& resampler,
                                          std::span<const std::int64_t> observed,
                                          std::uint64_t seed, const FiguresOfTable& figures_of);

// The 2.5% and 97.5% points of `draws`, widened if need be to hold `value`.
Estimate percentile_interval(double value, std::vector<double> draws);

// The value at `share` of the way through sorted numbers, interpolated as NumPy does.
double quantile(std::span<const double> sorted, double share);

}  // namespace assay
