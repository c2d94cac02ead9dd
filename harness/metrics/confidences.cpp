#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "harness/metrics/calibration.h"

namespace assay {

std::vector<Confidence> sorted_confidences(std::span<const Outcome> rows, bool clustered) {
  std::vector<Confidence> confidences;
  if (clustered) {
    for (const Outcome& row : rows) {
      if (row.has_confidence()) confidences.push_back({row.confidence, row.raw_right(), row.unit});
    }
    std::ranges::sort(confidences);
    return confidences;
  }
  // A confidence is never negative, so its bits sort as it does, and leave room for one more.
  std::vector<std::uint64_t> keys;
  keys.reserve(rows.size());
  for (const Outcome& row : rows) {
    if (row.has_confidence())
      keys.push_back(std::bit_cast<std::uint64_t>(row.confidence) << 1 | (row.raw_right() ? 1 : 0));
  }
  boost::sort::spreadsort::integer_sort(keys.begin(), keys.end());
  confidences.reserve(keys.size());
  for (const std::uint64_t key : keys)
    confidences.push_back({std::bit_cast<double>(key >> 1), (key & 1) != 0,
                           static_cast<std::uint32_t>(confidences.size())});
  return confidences;
}

}  // namespace assay
