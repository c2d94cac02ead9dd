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
  double rows_cubed = 0;

  void add(std::int64_t unit_amount, std::int64_t unit_rows) {
    ++units;
    amount += unit_amount;
    rows += unit_rows;
    amounts_squared += unit_amount * unit_amount;
    rows_squared += unit_rows * unit_rows;
    rows_cubed += static_cast<double>(unit_rows * unit_rows) * static_cast<double>(unit_rows);
    products += unit_amount * unit_rows;
  }

  // As many as there are if they are of one size, and fewer the more that a few large ones make
  // up of the variance. It sets the degrees of freedom.
  double effective_units() const {
    return units == rows
               ? static_cast<double>(units)
               : static_cast<double>(rows_squared) * static_cast<double>(rows) / rows_cubed;
  }

  // The sum over units of (amount - ratio × rows)².
  double scatter_about(double ratio) const {
    return std::max(0.0, amounts_squared - 2 * ratio * products + ratio * ratio * rows_squared);
  }
};

}  // namespace assay
