#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "harness/metrics/calibration.h"

namespace assay {

std::vector<Confidence> sorted_confidences(std::span<const Outcome> rows, bool clustered) {
  std::vector<Confidence> confidences;
  if (std::ranges::none_of(rows, &Outcome::has_confidence)) return confidences;
  if (clustered || std::ranges::any_of(rows, [](const Outcome& row) { return row.weight != 1; })) {
    for (const Outcome& row : rows) {
      if (row.has_confidence() && row.weight > 0)
        confidences.push_back({row.confidence, row.raw_right(), row.unit, row.weight});
    }
    std::ranges::sort(confidences);
    for (std::uint32_t at = 0; !clustered && at < confidences.size(); ++at)
      confidences[at].unit = at;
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

std::vector<Confidence> scope_confidences(std::span<const Outcome> rows, const Outcomes& run) {
  if (std::ranges::none_of(rows, &Outcome::has_confidence)) return {};
  std::vector<Outcome> turned(rows.begin(), rows.end());
  for (Outcome& row : turned) {
    if (row.raw == run.abstention) row.confidence = row.has_confidence() ? 1 - row.confidence : 0;
    row.raw = row.gold == run.abstention ? row.gold + 1 : row.gold;
  }
  return sorted_confidences(turned, run.clustered());
}

double total_weight(std::span<const Confidence> confidences) {
  double total = 0;
  for (const Confidence& stated : confidences) total += stated.weight;
  return total;
}

double weight_right(std::span<const Confidence> confidences) {
  double total = 0;
  for (const Confidence& stated : confidences)
    total += stated.weight * static_cast<double>(stated.right);
  return total;
}

bool has_weights(std::span<const Confidence> confidences) {
  return std::ranges::any_of(confidences,
                             [](const Confidence& stated) { return stated.weight != 1; });
}

}  // namespace assay
