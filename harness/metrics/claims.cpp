#include "harness/metrics/claims.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/large_vector.h"
#include "support/parallel.h"

namespace assay {
namespace {

// A confidence is never negative, so its bits sort as it does, and leave room for one more.
using ClaimKey = std::uint64_t;
using ClaimKeys = std::span<ClaimKey>;

constexpr std::size_t keys_for_insertion = 24;
constexpr std::size_t keys_for_threads = 50'000;

void sort_by_insertion(ClaimKeys keys) {
  for (std::size_t next = 1; next < keys.size(); ++next) {
    const ClaimKey key = keys[next];
    std::size_t at = next;
    for (; at > 0 && keys[at - 1] > key; --at) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}

// Deals the keys into at most 2^bits buckets of equal width, and returns where each starts, and
// the end. Nothing, and `dealt` is untouched, if the keys are all equal.
std::vector<std::uint32_t> deal_keys(ClaimKeys keys, ClaimKeys dealt, int bits) {
  ClaimKey least = UINT64_MAX;
  ClaimKey greatest = 0;
  for (const ClaimKey key : keys) {
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  }
  if (least >= greatest) return {};
  const int shift = std::max(static_cast<int>(std::bit_width(greatest - least)) - bits, 0);
  std::vector<std::uint32_t> starts(((greatest - least) >> shift) + 2);
  for (const ClaimKey key : keys) ++starts[(key - least) >> shift];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const ClaimKey key : keys) dealt[--starts[(key - least) >> shift]] = key;
  return starts;
}

// With about a bucket a key, little is left for the insertion at the end.
void sort_keys(ClaimKeys keys, ClaimKeys spare) {
  if (keys.size() > keys_for_insertion) {
    const int bits = std::min(static_cast<int>(std::bit_width(keys.size())) + 1, 14);
    const std::vector<std::uint32_t> starts = deal_keys(keys, spare, bits);
    if (starts.empty()) return;
    std::ranges::copy(spare, keys.begin());
    for (std::size_t bucket = 0; bucket + 1 < starts.size(); ++bucket) {
      const std::size_t size = starts[bucket + 1] - starts[bucket];
      if (size <= keys_for_insertion) continue;
      sort_keys(keys.subspan(starts[bucket], size), spare.subspan(starts[bucket], size));
    }
  }
  sort_by_insertion(keys);
}

std::vector<ClaimKey> sorted_keys(std::span<const Outcome> rows) {
  std::vector<ClaimKey> keys = large_vector<ClaimKey>(rows.size());
  std::size_t count = 0;
  for (const Outcome& row : rows) {
    keys[count] = std::bit_cast<ClaimKey>(row.confidence) << 1 | (row.raw_right() ? 1 : 0);
    count += row.has_confidence() ? 1 : 0;
  }
  keys.resize(count);
  std::vector<ClaimKey> dealt = large_vector<ClaimKey>(count);
  const std::vector<std::uint32_t> starts = deal_keys(keys, dealt, 12);
  if (starts.empty()) return keys;
  parallel_for(starts.size() - 1, count < keys_for_threads ? 1 : 0, [&](std::size_t bucket) {
    const std::size_t size = starts[bucket + 1] - starts[bucket];
    sort_keys(ClaimKeys(dealt).subspan(starts[bucket], size),
              ClaimKeys(keys).subspan(starts[bucket], size));
  });
  return dealt;
}

}  // namespace

std::vector<Claim> sorted_claims(std::span<const Outcome> rows) {
  if (std::ranges::none_of(rows, &Outcome::has_confidence)) return {};
  const std::vector<ClaimKey> keys = sorted_keys(rows);
  std::vector<Claim> claims = large_vector<Claim>(keys.size());
  std::ranges::transform(keys, claims.begin(), [](ClaimKey key) {
    return Claim{std::bit_cast<double>(key >> 1), (key & 1) != 0};
  });
  return claims;
}

}  // namespace assay
