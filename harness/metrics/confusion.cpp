#include "harness/metrics/confusion.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "harness/metrics/estimate.h"

namespace assay {
namespace {

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

std::vector<ConfusionCell> confusion_cells(std::span<const Outcome> rows) {
  std::unordered_map<std::uint64_t, std::int64_t> counts;
  constexpr LabelId side = 128;  // Most tasks fit a plain square, which is quicker than a map.
  std::vector<std::int64_t> square(std::size_t{side} * side);
  for (const Outcome& row : rows) {
    if (row.gold < side && row.predicted < side) {
      ++square[row.gold * side + row.predicted];
    } else {
      ++counts[std::uint64_t{row.gold} << 32 | row.predicted];
    }
  }
  std::vector<ConfusionCell> cells;
  for (LabelId at = 0; at < square.size(); ++at) {
    if (square[at] > 0) cells.push_back({at / side, at % side, square[at]});
  }
  for (const auto& [key, count] : counts) {
    cells.push_back({static_cast<LabelId>(key >> 32), static_cast<LabelId>(key), count});
  }
  std::ranges::sort(cells, {},
                    [](const ConfusionCell& cell) { return std::pair(cell.gold, cell.predicted); });
  return cells;
}

double accuracy(const Margins& margins) { return ratio_or_zero(sum(margins.right), margins.total); }

double f1(const Margins& margins, LabelId label) {
  return ratio_or_zero(2 * margins.right[label], margins.gold[label] + margins.predicted[label]);
}

double macro_f1(const Margins& margins) {
  double total = 0;
  double occurring = 0;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    total += f1(margins, label);
    occurring += margins.gold[label] + margins.predicted[label] > 0 ? 1 : 0;
  }
  return ratio_or_zero(total, occurring);
}

double weighted_f1(const Margins& margins) {
  double total = 0;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    total += margins.gold[label] * f1(margins, label);
  }
  return ratio_or_zero(total, margins.total);
}

double balanced_accuracy(const Margins& margins) {
  double total = 0;
  double occurring = 0;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    total += ratio_or_zero(margins.right[label], margins.gold[label]);
    occurring += margins.gold[label] > 0 ? 1 : 0;
  }
  return ratio_or_zero(total, occurring);
}

double mcc(const Margins& margins) {
  const double squared = margins.total * margins.total;
  const double covariance =
      sum(margins.right) * margins.total - dot(margins.gold, margins.predicted);
  const double gold_variance = squared - dot(margins.gold, margins.gold);
  const double predicted_variance = squared - dot(margins.predicted, margins.predicted);
  return ratio_or_zero(covariance, std::sqrt(gold_variance * predicted_variance));
}

std::optional<double> kappa(const Margins& margins) {
  const double by_chance = dot(margins.gold, margins.predicted) / (margins.total * margins.total);
  if (by_chance == 1) return std::nullopt;
  return (accuracy(margins) - by_chance) / (1 - by_chance);
}

}  // namespace assay
