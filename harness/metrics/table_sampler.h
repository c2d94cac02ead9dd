#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/random.h"

namespace assay {

// Resamples the cases of a table with many cells, at a lookup a cell in place of a binomial draw.
// Each cell gets a Poisson count, of a little under its own. Given their total, such counts are
// multinomial, so drawing the few missing cases one by one leaves them exactly so.
class TableSampler {
 public:
  // Whether the table is large enough to repay making the lookups.
  static bool suits(std::span<const std::int64_t> cell_counts);

  explicit TableSampler(std::span<const std::int64_t> cell_counts);

  // The count in each cell.
  std::vector<std::int64_t> draw(Random& random) const;

 private:
  // Walker's alias method: pick a slot evenly, then one of its two values.
  struct Slot {
    std::uint32_t own_under = UINT32_MAX;
    std::uint32_t alias = 0;
  };
  struct Lookup {
    std::uint32_t start = 0;  // In `slots_`.
    std::uint32_t size = 0;
    std::int64_t least = 0;  // The value of its first slot.
  };

  Lookup add_lookup(std::vector<double> weights, std::int64_t least);
  Lookup add_poisson(double mean);
  std::int64_t pick(const Lookup& lookup, std::uint64_t bits) const;

  std::vector<Slot> slots_;
  std::vector<Lookup> count_of_cell_;
  Lookup cell_of_case_;
  std::int64_t cases_ = 0;
};

}  // namespace assay
