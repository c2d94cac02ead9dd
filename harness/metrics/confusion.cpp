#include "harness/metrics/confusion.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "harness/metrics/estimate.h"

namespace assay {
namespace {

// Taking a weight away again can leave this much.
constexpr double no_weight = 1e-9;

std::optional<double> share_of_right(const std::array<double, 2>& cases) {
  return cases[0] > no_weight ? std::optional(cases[1] / cases[0]) : std::nullopt;
}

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

void Margins::add_classes(LabelId gold_class, LabelId predicted_class, double count) {
  if (!has_sets()) return add(gold_class, predicted_class, count);
  add_sets({&gold_class, 1}, {&predicted_class, 1}, gold_class == predicted_class, count);
}

void Margins::add_sets(std::span<const LabelId> gold_set, std::span<const LabelId> answer,
                       bool is_exact, double count) {
  double shared = 0;
  for (const LabelId one : gold_set) gold[one] += count;
  for (const LabelId one : answer) {
    predicted[one] += count;
    if (!std::ranges::binary_search(gold_set, one)) continue;
    right[one] += count;
    ++shared;
  }
  total += count;
  if (is_exact) exact_sets += count;
  f1s_of_sets += count * ratio_or_zero(2 * shared, gold_set.size() + answer.size());
}

void Margins::add_in_space(LabelId gold_label, LabelId predicted_label, double count) {
  std::array<double, 2>& side = gold_label == space->abstention ? out_of_scope : in_scope;
  side[0] += count;
  if (gold_label == predicted_label) side[1] += count;
  if (!space->is_ordered()) return;
  const double own = space->ranks[gold_label];
  const double answer = space->ranks[space->on_scale(gold_label, predicted_label)];
  distances += count * space->distance(gold_label, predicted_label);
  ranks = {ranks[0] + count * own, ranks[1] + count * answer};
  squared_ranks += count * (own * own + answer * answer);
  squared_rank_gaps += count * (own - answer) * (own - answer);
}

double accuracy(const Margins& margins) {
  return ratio_or_zero(margins.has_sets() ? margins.exact_sets : sum(margins.right), margins.total);
}

double f1(const Margins& margins, LabelId label) {
  const double uses = margins.gold[label] + margins.predicted[label];
  return uses > no_weight ? 2 * margins.right[label] / uses : 0;
}

double macro_f1(const Margins& margins) {
  double total = 0;
  double occurring = margins.weightless_classes;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    total += f1(margins, label);
    occurring += margins.gold[label] + margins.predicted[label] > no_weight ? 1 : 0;
  }
  return ratio_or_zero(total, occurring);
}

double weighted_f1(const Margins& margins) {
  double total = 0;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    total += margins.gold[label] * f1(margins, label);
  }
  return ratio_or_zero(total, margins.has_sets() ? sum(margins.gold) : margins.total);
}

double balanced_accuracy(const Margins& margins) {
  double total = 0;
  double occurring = 0;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    if (margins.gold[label] <= no_weight) continue;
    total += margins.right[label] / margins.gold[label];
    ++occurring;
  }
  return ratio_or_zero(total, occurring);
}

double mcc(const Margins& margins) {
  const double squared = margins.total * margins.total;
  const double covariance =
      sum(margins.right) * margins.total - dot(margins.gold, margins.predicted);
  const double gold_variance = squared - dot(margins.gold, margins.gold);
  const double predicted_variance = squared - dot(margins.predicted, margins.predicted);
  if (std::min(gold_variance, predicted_variance) <= 1e-13 * squared) return 0;
  return covariance / std::sqrt(gold_variance * predicted_variance);
}

std::optional<double> kappa(const Margins& margins) {
  const double by_chance = dot(margins.gold, margins.predicted) / (margins.total * margins.total);
  if (by_chance > 1 - 1e-13) return std::nullopt;
  return (accuracy(margins) - by_chance) / (1 - by_chance);
}

double micro_f1(const Margins& margins) {
  const double uses = sum(margins.gold) + sum(margins.predicted);
  return uses > no_weight ? 2 * sum(margins.right) / uses : 0;
}

double hamming_loss(const Margins& margins) {
  const double wrong = sum(margins.gold) + sum(margins.predicted) - 2 * sum(margins.right);
  return ratio_or_zero(wrong, margins.total * static_cast<double>(margins.space->classes.size()));
}

double samples_f1(const Margins& margins) {
  return ratio_or_zero(margins.f1s_of_sets, margins.total);
}

double mean_absolute_error(const Margins& margins) {
  return ratio_or_zero(margins.distances, margins.total);
}

std::optional<double> quadratic_kappa(const Margins& margins) {
  const double by_chance =
      margins.squared_ranks - ratio_or_zero(2 * margins.ranks[0] * margins.ranks[1], margins.total);
  if (by_chance <= no_weight) return std::nullopt;
  return 1 - margins.squared_rank_gaps / by_chance;
}

std::optional<double> in_scope_accuracy(const Margins& margins) {
  return share_of_right(margins.in_scope);
}

std::optional<double> out_of_scope_recall(const Margins& margins) {
  return share_of_right(margins.out_of_scope);
}

}  // namespace assay
