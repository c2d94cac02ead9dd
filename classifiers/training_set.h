#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classifiers/classifier.h"

namespace assay {

using Numbers = std::vector<std::uint32_t>;

// The training cases without their texts. Cases, labels and groups are known by number.
struct TrainingSet {
  std::vector<std::string> label_names;  // The commonest first.
  Numbers label_sizes;
  std::vector<std::string> ids;  // By case, as are the next two.
  Numbers labels;
  Numbers groups;
  std::vector<Numbers> members;  // By group. A case that stands alone has a group of its own.

  std::size_t size() const { return labels.size(); }
};

TrainingSet number_examples(std::span<const Example> examples);

// scikit-learn's "balanced": the labels weigh the same, and the cases 1 on average.
double balancing_weight(const TrainingSet& training, std::uint32_t label);

// Which training cases stand in for unseen ones while the settings are chosen.
struct HoldOut {
  Numbers folds;  // By case. A group is never split, and a label is spread over the folds.
  Numbers cases;  // In rising order. Each has a label that some other group has too.
};

HoldOut plan_hold_out(const TrainingSet& training, std::uint64_t seed);

// By case, where labels are sets, most of which are rare. A group is never split.
Numbers folds_of_sets(const TrainingSet& training, std::uint64_t seed);

// For each fold that has held-out cases, their places in `hold_out.cases`.
std::vector<Numbers> held_by_fold(const HoldOut& hold_out);

}  // namespace assay
