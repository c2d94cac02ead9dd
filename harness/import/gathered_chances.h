#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/metrics/outcomes.h"
#include "harness/store/prediction.h"
#include "support/text/name_table.h"

namespace assay {

// Sums up the probabilities of rows with several labels, which would be too many to keep.
class GatheredChances {
 public:
  void add(const Prediction& row);
  void append(const GatheredChances& later);

  // For each of `classes` that was ever given one. A row that leaves a label out gives it 0.
  std::vector<LabelChances> of_classes(std::span<const std::string> classes) const;

 private:
  struct Sums {
    LabelChances chances;  // Under its key.
    bool was_stated = false;
    std::size_t stated_in = 0;  // The last row that did so.
    std::size_t present_in = 0;
  };

  std::uint32_t number_of(std::string_view spelling);

  NameTable spellings_;
  std::vector<std::uint32_t> number_of_spelling_;
  NameTable keys_;
  std::vector<Sums> sums_;
  std::size_t rows_ = 0;
  double weight_ = 0;
};

}  // namespace assay
