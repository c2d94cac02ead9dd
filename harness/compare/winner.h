#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/compare/pairing.h"

namespace assay {

double accuracy_of(const LoadedRun& run);

// The most accurate of several runs on the same cases, which is so partly by luck.
class Winner {
 public:
  explicit Winner(const LoadedRun& run) : run_(run) {}

  // `pairing` has the winner as b.
  void add_rival(const std::string& name, const Pairing& pairing);

  // The choice is cross-validated: the best on four fifths of the units is scored on the rest.
  double expected_accuracy(std::uint64_t seed) const;

 private:
  struct Rival {
    std::vector<std::int32_t> leads;  // The winner's, in rows, in each unit.
    double rows = 0;
  };

  const LoadedRun& run_;
  std::multimap<std::string, Rival> rivals_;  // By name, so that their order changes nothing.
};

}  // namespace assay
