#pragma once

#include <span>
#include <string>
#include <vector>

#include "classifiers/verdict.h"
#include "corpus/label_sets.h"

namespace assay {

// Each label whose chance reaches its threshold. The confidence, that the whole set is right, takes
// the labels to be independent.
inline Verdict set_verdict(Probabilities chances, std::span<const double> thresholds) {
  std::vector<std::string> given;
  double confidence = 1;
  for (std::size_t at = 0; const auto& [label, chance] : chances) {
    const bool is_given = chance >= thresholds[at++];
    if (is_given) given.push_back(label);
    confidence *= is_given ? chance : 1 - chance;
  }
  return {.label = label_set(std::move(given)),
          .confidence = confidence,
          .probabilities = std::move(chances)};
}

}  // namespace assay
