#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/error.h"
#include "support/limits.h"

namespace assay {

// Makes one label of those that differ only in letter case or outer spaces.
class LabelSpellings {
 public:
  explicit LabelSpellings(const Limits& limits) : most_labels_(limits.labels) {}

  // Refuses a label past the limit.
  void add(const std::string& spelling, const Place& place);

  // For each spelling, the one that stands for it: the commonest, whatever the order of the rows.
  std::unordered_map<std::string, std::string> settle(const Notify& notify) const;

 private:
  std::size_t most_labels_;
  std::unordered_map<std::string, std::size_t> counts_;
  std::map<std::string, std::vector<std::string>> spellings_;  // By folded label.
};

}  // namespace assay
