#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/metrics/confusion.h"

namespace assay {

// A mean over labels is biased where some have only a few cases, and others none at all. Pooling
// takes scarce labels of a like size to do equally well, and unseen ones as well as the scarcest.
class ScarceLabels {
 public:
  // From the `units` of each class. Counts so small are mostly chance, so there is one band.
  explicit ScarceLabels(std::span<const double> units);

  // For a sample that was `expected` to have so many, and has no trace of `unseen` more classes.
  ScarceLabels(std::span<const double> units, std::span<const double> expected, std::size_t unseen);

  bool any() const { return !bands_.empty(); }

  // With each label of a band given the band's mean counts.
  Margins pooled(const Margins& margins) const;

 private:
  std::vector<std::vector<LabelId>> bands_;  // The scarcest first.
  std::size_t unseen_;
};

}  // namespace assay
