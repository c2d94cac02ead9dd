#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness/metrics/spread.h"
#include "harness/metrics/unit_sums.h"

namespace assay {

// A row, as the jackknife sees it: its unit, and the cell of a table that it counts in.
struct CellRow {
  std::uint32_t unit = 0;
  std::uint32_t cell = 0;
  double weight = 1;
};

struct CellCount {
  std::uint32_t cell = 0;
  double count = 0;
  auto operator<=>(const CellCount&) const = default;
};

// Leaves out one unit at a time. Units with the same cells are left out once for all of them, so
// the cost follows the number of different units and not the number of cases.
class Jackknife {
 public:
  // Each of the cases counted is a unit of its own.
  explicit Jackknife(std::span<const std::int64_t> cell_counts);

  explicit Jackknife(std::vector<CellRow> rows);

  double effective_units() const { return sizes_.effective_units(); }

  // The figures of the table without some counts. NaN is undefined.
  using FiguresWithout = std::function<std::vector<double>(std::span<const CellCount>)>;

  // The value, variance and bias of each.
  std::vector<Spread> spreads(const FiguresWithout& figures_without) const;

 private:
  struct UnitKind {
    std::vector<CellCount> cells;
    std::int64_t units = 0;
  };

  void bundle_if_many();

  std::vector<UnitKind> kinds_;
  UnitSums sizes_;
};

}  // namespace assay
