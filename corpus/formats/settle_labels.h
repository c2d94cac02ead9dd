#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>

#include "corpus/labels.h"
#include "support/error.h"

namespace assay {

// How one spelling is used in a corpus or among predictions.
struct LabelUse {
  std::string spelling;
  std::size_t as_gold = 0;
  std::size_t as_answer = 0;
  Place first_as_gold;
  bool fills_a_split = false;  // Whether a split has no other gold label.
};

// The label that each spelling stands for. Empty for a row to leave out, and for an abstention.
struct SettledLabels {
  std::unordered_map<std::string, std::string> gold;
  std::unordered_map<std::string, std::string> answers;
};

// Refuses what has two readings. `other_names` are those that the file itself gives its labels.
// With `expects_joined`, cases have several labels, and yet no cell was split.
SettledLabels settle_labels(std::span<const LabelUse> uses, const LabelOptions& options,
                            const LabelMap& other_names, const std::string& file,
                            bool expects_joined = false);

}  // namespace assay
