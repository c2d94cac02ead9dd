#pragma once

#include <algorithm>
#include <cstdint>

namespace assay {

// The rows of one unit.
struct UnitTally {
  double amount = 0;
  double weight = 0;
  double squared_weights = 0;
  std::int64_t rows = 0;

  void add(double value, double row_weight) {
    amount += value * row_weight;
    weight += row_weight;
    squared_weights += row_weight * row_weight;
    ++rows;
  }
};

inline UnitTally unweighted_unit(std::int64_t amount, std::int64_t rows) {
  return {static_cast<double>(amount), static_cast<double>(rows), static_cast<double>(rows), rows};
}

// What the variance of a ratio needs, where each unit adds some amount over some rows. Without
// weights they are whole numbers, so that the order of the units cannot change a digit.
struct UnitSums {
  std::int64_t units = 0;
  double amount = 0;
  double rows = 0;  // By their weights.
  double amounts_squared = 0;
  double rows_squared = 0;
  double products = 0;
  double rows_cubed = 0;

  void add(double unit_amount, double unit_rows) {
    if (unit_rows == 0) return;
    ++units;
    amount += unit_amount;
    rows += unit_rows;
    amounts_squared += unit_amount * unit_amount;
    rows_squared += unit_rows * unit_rows;
    rows_cubed += unit_rows * unit_rows * unit_rows;
    products += unit_amount * unit_rows;
  }

  // Whether each unit is one row, of weight 1.
  bool is_plain() const { return rows == static_cast<double>(units) && rows_squared == rows; }

  // As many as there are if they are of one size, and fewer the more that a few large ones make
  // up of the variance. It sets the degrees of freedom.
  double effective_units() const { return is_plain() ? rows : rows_squared * rows / rows_cubed; }

  // The sum over units of (amount - ratio × rows)².
  double scatter_about(double ratio) const {
    return std::max(0.0, amounts_squared - 2 * ratio * products + ratio * ratio * rows_squared);
  }
};

}  // namespace assay
