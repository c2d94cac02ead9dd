#include "support/numerics/minhash.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "support/disjoint_sets.h"
#include "support/random.h"

namespace assay {
namespace {

constexpr std::size_t hash_count = 128;
constexpr double missed_at_threshold = 1e-3;
constexpr std::size_t crowd = 24;  // In a bucket of up to this many, every pair is a candidate.
constexpr std::size_t neighbours_in_crowd = 4;

using Signature = std::array<std::uint32_t, hash_count>;  // The least value of each hash function.
using Sketch = std::array<std::uint8_t, hash_count>;      // A byte of each.
using Bucket = std::vector<std::uint32_t>;

// The most rows a band, hence the fewest false candidates, that still find a pair at the threshold.
std::size_t rows_for(double threshold) {
  std::size_t rows = 8;
  for (; rows > 1; --rows) {
    const std::size_t bands = hash_count / rows;
    if (std::pow(1 - std::pow(threshold, rows), bands) <= missed_at_threshold) break;
  }
  return rows;
}

// Gives up with 0 once more than `spare` tokens are in one set alone.
double jaccard_within(const TokenSet& a, const TokenSet& b, std::size_t spare) {
  std::size_t shared = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (i + j - 2 * shared > spare) return 0;
    const std::uint64_t left = a[i];
    const std::uint64_t right = b[j];
    shared += static_cast<std::size_t>(left == right);
    i += static_cast<std::size_t>(left <= right);
    j += static_cast<std::size_t>(right <= left);
  }
  if (shared == 0) return 0;
  return static_cast<double>(shared) / static_cast<double>(a.size() + b.size() - shared);
}

std::size_t window_in(const Bucket& bucket) {
  return bucket.size() <= crowd ? crowd : neighbours_in_crowd;
}

class BandIndex {
 public:
  BandIndex(std::span<const TokenSet> sets, const SimilaritySearch& search)
      : sets_(sets),
        search_(search),
        rows_(rows_for(search.threshold)),
        keys_(hash_count / rows_, std::vector<std::uint32_t>(sets.size())),
        sketches_(sets.size()) {
    // Four and a half standard deviations under what a pair at the threshold shows.
    const double expected = hash_count * search.threshold;
    least_agreement_ =
        static_cast<int>(expected - 4.5 * std::sqrt(expected * (1 - search.threshold)));
    Random random(search.seed);
    for (std::uint32_t& factor : factors_) factor = static_cast<std::uint32_t>(random()) | 1U;
    for (std::uint32_t& offset : offsets_) offset = static_cast<std::uint32_t>(random());
    for (std::size_t at = 0; at < sets.size(); ++at) add(at, signature_of(sets[at]));
  }

  // Calls `visit` with each two or more sets that agree in a whole band.
  void for_each_bucket(const std::function<void(const Bucket&)>& visit) const {
    Bucket bucket;
    for (std::size_t band = 0; band < keys_.size(); ++band) {
      const Chains chains = chains_of(keys_[band]);
      for (const std::uint32_t last : chains.last) {
        if (last == none || chains.previous[last] == none) continue;
        bucket.clear();
        for (std::uint32_t at = last; at != none; at = chains.previous[at]) bucket.push_back(at);
        if (bucket.size() > crowd) put_alike_together(bucket, band);
        visit(bucket);
      }
    }
  }

  bool similar(std::size_t a, std::size_t b) const {
    std::uint8_t agreement = 0;
    for (std::size_t at = 0; at < hash_count; ++at) {
      agreement += static_cast<std::uint8_t>(sketches_[a][at] == sketches_[b][at]);
    }
    if (agreement < least_agreement_) return false;
    const double threshold = search_.threshold;
    const auto tokens = static_cast<double>(sets_[a].size() + sets_[b].size());
    const auto spare = static_cast<std::size_t>(tokens * (1 - threshold) / (1 + threshold)) + 1;
    return jaccard_within(sets_[a], sets_[b], spare) >= threshold &&
           (!search_.accept || search_.accept(a, b));
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  // The sets of each key, as linked lists.
  struct Chains {
    std::vector<std::uint32_t> last;
    std::vector<std::uint32_t> previous;
  };

  Signature signature_of(const TokenSet& set) const {
    Signature least;
    least.fill(UINT32_MAX);
    for (const std::uint64_t token : set) {
      const auto bits = static_cast<std::uint32_t>(mix(token));
      for (std::size_t at = 0; at < hash_count; ++at) {
        const std::uint32_t value = bits * factors_[at] + offsets_[at];
        least[at] = value < least[at] ? value : least[at];
      }
    }
    return least;
  }

  void add(std::size_t set, const Signature& signature) {
    for (std::size_t at = 0; at < hash_count; ++at) {
      sketches_[set][at] = static_cast<std::uint8_t>((signature[at] * 0x9E3779B1U) >> 24);
    }
    for (std::size_t band = 0; band < keys_.size(); ++band) {
      std::uint64_t key = 0;
      for (std::size_t row = 0; row < rows_; ++row) key = mix(key ^ signature[band * rows_ + row]);
      keys_[band][set] = static_cast<std::uint32_t>(key);
    }
  }

  Chains chains_of(const std::vector<std::uint32_t>& keys) const {
    Chains chains{Bucket(std::bit_ceil(2 * keys.size() + 1), none), Bucket(keys.size(), none)};
    const std::size_t mask = chains.last.size() - 1;
    for (std::uint32_t at = 0; at < keys.size(); ++at) {
      if (sets_[at].empty()) continue;
      std::size_t slot = keys[at] & mask;
      while (chains.last[slot] != none && keys[chains.last[slot]] != keys[at]) {
        slot = (slot + 1) & mask;
      }
      chains.previous[at] = std::exchange(chains.last[slot], at);
    }
    return chains;
  }

  // Sorts by the sketch from the next band on, so that each band gives a set other neighbours.
  void put_alike_together(Bucket& bucket, std::size_t band) const {
    const std::size_t start = (band + 1) * rows_ % hash_count;
    std::ranges::sort(bucket, [&](std::uint32_t a, std::uint32_t b) {
      const std::uint8_t* left = sketches_[a].data();
      const std::uint8_t* right = sketches_[b].data();
      int order = std::memcmp(left + start, right + start, hash_count - start);
      if (order == 0) order = std::memcmp(left, right, start);
      return order != 0 ? order < 0 : a < b;
    });
  }

  std::span<const TokenSet> sets_;
  const SimilaritySearch& search_;
  std::size_t rows_;
  std::vector<std::vector<std::uint32_t>> keys_;  // By band, then set.
  std::vector<Sketch> sketches_;
  Signature factors_{};
  Signature offsets_{};
  int least_agreement_ = 0;
};

}  // namespace

TokenSet token_set(std::vector<std::uint64_t> hashes) {
  boost::sort::pdqsort_branchless(hashes.begin(), hashes.end());
  return {hashes.begin(), std::unique(hashes.begin(), hashes.end())};
}

double jaccard(const TokenSet& a, const TokenSet& b) { return jaccard_within(a, b, SIZE_MAX); }

std::vector<std::size_t> similar_clusters(std::span<const TokenSet> sets,
                                          const SimilaritySearch& search) {
  const BandIndex index(sets, search);
  DisjointSets joined(sets.size());
  index.for_each_bucket([&](const Bucket& bucket) {
    for (std::size_t at = 1; at < bucket.size(); ++at) {
      for (std::size_t back = 1; back <= std::min(at, window_in(bucket)); ++back) {
        const std::size_t a = bucket[at];
        const std::size_t b = bucket[at - back];
        if (joined.first_of(a) != joined.first_of(b) && index.similar(a, b)) joined.join(a, b);
      }
    }
  });
  std::vector<std::size_t> clusters(sets.size());
  for (std::size_t at = 0; at < sets.size(); ++at) clusters[at] = joined.first_of(at);
  return clusters;
}

std::vector<std::optional<std::size_t>> similar_across(std::span<const TokenSet> sets,
                                                       std::span<const std::uint8_t> sides,
                                                       const SimilaritySearch& search) {
  std::vector<std::optional<std::size_t>> matches(sets.size());
  if (sets.empty() || std::ranges::min(sides) == std::ranges::max(sides)) return matches;
  const BandIndex index(sets, search);
  std::vector<Bucket> passed(std::ranges::max(sides) + 1);  // By side.
  const auto sweep = [&](auto first, const auto& last, std::size_t window) {
    for (Bucket& side : passed) side.clear();
    for (; first != last; ++first) {
      const std::uint32_t set = *first;
      for (std::size_t side = 0; side < sides[set]; ++side) {
        const std::size_t count = passed[side].size();
        for (std::size_t back = 1; back <= std::min(count, window) && !matches[set]; ++back) {
          const std::size_t other = passed[side][count - back];
          if (index.similar(set, other)) matches[set] = other;
        }
      }
      passed[sides[set]].push_back(set);
    }
  };
  index.for_each_bucket([&](const Bucket& bucket) {
    sweep(bucket.begin(), bucket.end(), window_in(bucket));
    sweep(bucket.rbegin(), bucket.rend(), window_in(bucket));
  });
  return matches;
}

}  // namespace assay
