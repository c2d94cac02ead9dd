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
  // The `units` of each class, as many as were `expected`, and the classes of which there is no
  // trace.
  ScarceLabels(std::span<const double> units, std::span<const double> expected, std::size_t unseen);

  // With each label of a band given the band's mean counts.
  Margins pooled(const Margins& margins) const;

 private:
  std::vector<std::vector<LabelId>> bands_;  // The scarcest first.
  std::size_t unseen_;
};

// Where nothing is known but the units. Counts so small may show the labels' sizes or mere chance,
// so one pooling goes by them, and one has a single band. None if no label is scarce.
std::vector<ScarceLabels> likely_poolings(std::span<const double> units);

}  // namespace assay
