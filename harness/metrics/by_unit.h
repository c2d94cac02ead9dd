#pragma once

#include <cstdint>
#include <map>

#include "harness/metrics/unit_sums.h"

namespace assay {

// Amounts of rows that come in any order, gathered by their units.
class ByUnit {
 public:
  void add(std::uint32_t unit, double amount, double weight) { units_[unit].add(amount, weight); }

  // As a Proportion or a PairedDifference.
  template <typename Sum>
  Sum gathered() const {
    Sum sum;
    for (const auto& unit : units_) sum.add_unit(unit.second);
    return sum;
  }

 private:
  std::map<std::uint32_t, UnitTally> units_;
};

}  // namespace assay
