#pragma once

#include <algorithm>
#include <cstdint>

namespace assay {

// What the variance of a ratio needs, where each unit adds some amount over some rows. They are
// whole numbers, so that the order of the units cannot change a digit.
struct UnitSums {
  std::int64_t units = 0;
  std::int64_t amount = 0;
  std::int64_t rows = 0;
  std::int64_t amounts_squared = 0;
  std::int64_t rows_squared = 0;
  std::int64_t products = 0;

  void add(std::int64_t unit_amount, std::int64_t unit_rows) {
    ++units;
    amount += unit_amount;
    rows += unit_rows;
    amounts_squared += unit_amount * unit_amount;
    rows_squared += unit_rows * unit_rows;
    products += unit_amount * unit_rows;
  }

  // The sum over units of (amount - ratio × rows)².
  double scatter_about(double ratio) const {
    return std::max(0.0, amounts_squared - 2 * ratio * products + ratio * ratio * rows_squared);
  }
};

}  // namespace assay
