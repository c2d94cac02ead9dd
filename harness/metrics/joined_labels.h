#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/metrics/outcomes.h"

namespace assay {

// Sets the run's `space`, once its labels, rows and abstention are there.
void add_label_space(Outcomes& outcomes, const LabelScheme& scheme);

// The labels of several runs as those of one, with `(abstain)` and `(error)`. The first run to have
// a spelling, an order or an abstain label decides it.
class JoinedLabels {
 public:
  explicit JoinedLabels(std::span<const Outcomes* const> runs);

  // With no rows.
  Outcomes outcomes;

  std::vector<LabelId> numbers_of(std::span<const std::string> labels) const;

 private:
  std::unordered_map<std::string, LabelId> id_of_key_;
};

}  // namespace assay
