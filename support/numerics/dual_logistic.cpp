#include "support/numerics/dual_logistic.h"

#include <algorithm>
#include <cmath>

#include "support/interrupt.h"
#include "support/numerics/softmax.h"

namespace assay {
namespace {

// After a pass over all rows, this many go over only those that hold most of the gap.
constexpr int short_passes = 2;

// Rows come in random order, which the processor cannot foresee.
constexpr std::size_t rows_ahead = 2;

double chance_of_error(double margin) { return sigmoid(-margin); }

double log_loss(double margin) {
  return std::max(-margin, 0.0) + std::log(1 + std::exp(-std::abs(margin)));
}

double entropy(double chance) {
  if (chance <= 0 || chance >= 1) return 0;
  return -chance * std::log(chance) - (1 - chance) * std::log(1 - chance);
}

// The chance p of error at the margin m that solves m = base + reach * p.
double settled_chance(double base, double reach, double guess) {
  // Newton's method cannot overshoot twice where the curve bends one way: at margins above 0.
  if (base + reach / 2 < 0) return 1 - settled_chance(-base - reach, reach, -guess);
  double margin = std::max(guess, 0.0);
  for (int step = 0;; ++step) {
    const double chance = chance_of_error(margin);
    const double spread = chance * (1 - chance);
    const double move = (base + reach * chance - margin) / (1 + reach * spread);
    if (std::abs(move) < 1e-2 || step == 50) return chance - spread * move;
    margin = std::max(margin + move, 0.0);
  }
}

}  // namespace

DualLogistic::DualLogistic(std::size_t columns, double constant_feature, std::uint64_t seed)
    : weights_(columns), constant_feature_(constant_feature), random_(seed) {}

void DualLogistic::add(RowView features, bool positive) {
  const float squared_norm = features.squared_norm();
  rows_.push_back({.features = features,
                   .sign = positive ? 1.0 : -1.0,
                   .squared_norm = squared_norm + constant_feature_ * constant_feature_});
}

void DualLogistic::improve(Row& row, double margin, double c) {
  const double without_row = margin - row.squared_norm * row.dual;
  const double dual = c * settled_chance(without_row, c * row.squared_norm, margin);
  const double step = row.sign * (dual - row.dual);
  row.features.add_to(weights_, static_cast<float>(step));
  constant_weight_ += step * constant_feature_;
  row.dual = dual;
}

bool DualLogistic::solve(double c, double tolerance, std::size_t max_passes) {
  const auto count = static_cast<double>(rows_.size());
  std::vector<Row*> unsettled;
  double negligible_gap = 0;
  for (std::size_t pass = 0; pass < max_passes; ++pass) {
    check_interrupt();
    random_.shuffle(rows_);
    double gap = 0;
    double objective = 0;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      if (at + rows_ahead < rows_.size()) rows_[at + rows_ahead].features.prefetch();
      Row& row = rows_[at];
      const double margin = row.sign * logit(row.features);
      const double loss = c * log_loss(margin);
      row.gap = loss + row.dual * margin - c * entropy(row.dual / c);
      gap += row.gap;
      objective += loss + row.dual * margin / 2;
      if (row.gap > negligible_gap || row.dual > c) improve(row, margin, c);
    }
    if (gap <= tolerance * objective) return true;
    negligible_gap = tolerance * objective / count / 4;
    unsettled.clear();
    for (Row& row : rows_) {
      if (row.gap > gap / count / 4) unsettled.push_back(&row);
    }
    for (int again = 0; again < short_passes; ++again) {
      random_.shuffle(unsettled);
      for (std::size_t at = 0; at < unsettled.size(); ++at) {
        if (at + rows_ahead < unsettled.size()) unsettled[at + rows_ahead]->features.prefetch();
        Row& row = *unsettled[at];
        improve(row, row.sign * logit(row.features), c);
      }
    }
  }
  return false;
}

double DualLogistic::logit(RowView features) const { return features.dot(weights_) + intercept(); }

SparseVector DualLogistic::weights() const {
  SparseVector sparse;
  for (std::uint32_t column = 0; column < weights_.size(); ++column) {
    if (weights_[column] != 0) sparse.push_back({column, weights_[column]});
  }
  return sparse;
}

}  // namespace assay
