#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/metrics/outcomes.h"
#include "harness/store/prediction.h"
#include "support/text/name_table.h"

namespace assay {

// The probability that each row gives its gold label. What it means that a row leaves that label
// out shows only once every row is known.
class GoldProbabilities {
 public:
  // NaN for a row with no probabilities, and for now 0 if gold's is not among them.
  double add(const Prediction& prediction, std::size_t row);

  // What another found, in rows that come from `first_row` on.
  void append(const GoldProbabilities& later, std::size_t first_row);

  // Mends the rows that left gold out. Returns a warning if the log loss is in doubt.
  std::optional<std::string> settle(Outcomes& outcomes,
                                    const std::vector<std::string>& gold_labels) const;

 private:
  std::size_t with_gold_ = 0;
  std::size_t without_gold_ = 0;
  NameTable other_labels_;                                    // That the rows without gold name.
  std::vector<std::pair<std::size_t, double>> lone_chances_;  // Of such rows that name one label.
};

}  // namespace assay
