#pragma once

#include <cstdint>
#include <vector>

#include "harness/compare/pairing.h"

namespace assay {

double accuracy_of(const LoadedRun& run);

// The most accurate of several runs on the same cases, which is so partly by luck.
class Winner {
 public:
  explicit Winner(const LoadedRun& run) : run_(run) {}

  // `pairing` has the winner as b.
  void add_rival(const Pairing& pairing);

  // The choice is cross-validated: the best on four fifths of the units is scored on the rest.
  double expected_accuracy(std::uint64_t seed) const;

 private:
  const LoadedRun& run_;
  std::vector<std::vector<std::int32_t>> leads_;  // In rows, over each rival, in each unit.
  std::vector<double> rows_;                      // That each rival shares.
};

}  // namespace assay
