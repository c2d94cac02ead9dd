#include "classifiers/multi_label/choose_c.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "support/parallel.h"

namespace assay {
namespace {

constexpr double highest_c = 32;
constexpr double lowest_c = 0.5;
constexpr double c_ratio = 4;

double average_precision_of(const std::vector<float>& logits, const Numbers& positives) {
  Numbers ranked(logits.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater(), [&](std::uint32_t at) { return logits[at]; });
  double found = 0;
  double sum = 0;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    if (std::ranges::binary_search(positives, ranked[rank]))
      sum += ++found / static_cast<double>(rank + 1);
  }
  return sum / found;
}

// Spread from the rare to the common.
std::vector<const Numbers*> labels_to_try(std::span<const Numbers> positives) {
  constexpr std::size_t fewest_cases = 10;
  constexpr std::size_t most_labels = 10;
  std::vector<const Numbers*> usable;
  for (const Numbers& cases : positives) {
    if (cases.size() >= fewest_cases) usable.push_back(&cases);
  }
  std::ranges::stable_sort(usable, {}, &Numbers::size);
  std::vector<const Numbers*> tried(std::min(usable.size(), most_labels));
  for (std::size_t at = 0; at < tried.size(); ++at)
    tried[at] = usable[(2 * at + 1) * usable.size() / (2 * tried.size())];
  return tried;
}

}  // namespace

double choose_c(const VectorView& view, std::span<const Numbers> positives, const Numbers& folds,
                std::uint64_t seed, std::size_t threads) {
  const std::vector<const Numbers*> tried = labels_to_try(positives);
  const auto merit_at = [&](double c) {
    std::vector<double> precisions(tried.size());
    parallel_for(tried.size(), threads, [&](std::size_t at) {
      precisions[at] = average_precision_of(
          fit_one_label(view, *tried[at], folds, c, seed).held_out, *tried[at]);
    });
    return std::accumulate(precisions.begin(), precisions.end(), 0.0);
  };
  double c = highest_c;
  double best = merit_at(c);
  while (c > lowest_c) {
    const double merit = merit_at(c / c_ratio);
    if (merit <= best) break;
    best = merit;
    c /= c_ratio;
  }
  return c;
}

}  // namespace assay
