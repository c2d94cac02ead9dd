#include "harness/metrics/recalibration.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "harness/metrics/isotonic.h"
#include "support/numerics/softmax.h"

namespace assay {
namespace {

constexpr double least_chance = std::numeric_limits<double>::epsilon();
constexpr double temperature_penalty = 0.1;
constexpr std::size_t most_rows_for_a_temperature = 50'000;  // One number needs no more.

class ScoreSheet {
 public:
  void add(const StatedChances& row, double confidence, double chance_of_the_truth) {
    claims_.push_back({confidence, row.right == 0});
    loss_ -= std::log(std::max(chance_of_the_truth, least_chance));
  }

  CalibrationScores finish() {
    std::ranges::sort(claims_);
    return {expected_calibration_error(claims_), brier_score(claims_), loss_ / claims_.size()};
  }

 private:
  std::vector<Confidence> claims_;
  double loss_ = 0;
};

std::vector<double> logits_of(const StatedChances& row, double temperature = 1) {
  std::vector<double> logits = row.chances;
  for (double& logit : logits) logit = std::log(std::max(logit, least_chance)) / temperature;
  return logits;
}

double temperature_without(std::optional<std::uint8_t> fold, std::span<const StatedChances> rows) {
  std::vector<LogitOutcome> outcomes;
  const std::size_t stride = 1 + rows.size() / most_rows_for_a_temperature;
  std::size_t seen = 0;
  for (const StatedChances& row : rows) {
    if (row.fold != fold && seen++ % stride == 0) outcomes.push_back({logits_of(row), row.right});
  }
  return fit_temperature(outcomes, temperature_penalty);
}

// Of the chance that the label is wrong, the part that the right option had.
double share_of_the_rest(const StatedChances& row) {
  const double rest = std::accumulate(row.chances.begin() + 1, row.chances.end(), 0.0);
  return rest > 0 ? row.chances[row.right] / rest : 1.0 / (row.chances.size() - 1);
}

void add_by_temperature(std::uint8_t fold, std::span<const StatedChances> rows, ScoreSheet& sheet) {
  const double temperature = temperature_without(fold, rows);
  for (const StatedChances& row : rows) {
    if (row.fold != fold) continue;
    std::vector<double> chances = logits_of(row, temperature);
    softmax(chances);
    sheet.add(row, chances.front(), chances[row.right]);
  }
}

void add_by_isotonic(std::uint8_t fold, std::span<const StatedChances> rows, ScoreSheet& sheet) {
  std::vector<Confidence> confidences;
  for (const StatedChances& row : rows) {
    if (row.fold != fold) confidences.push_back({row.chances.front(), row.right == 0});
  }
  const Isotonic isotonic(confidences);
  // No number of cases shows certainty, and one miss at certainty would swamp the log loss.
  const double margin = 1.0 / (confidences.size() + 2);
  for (const StatedChances& row : rows) {
    if (row.fold != fold) continue;
    const double chance = std::clamp(isotonic(row.chances.front()), margin, 1 - margin);
    sheet.add(row, chance, row.right == 0 ? chance : (1 - chance) * share_of_the_rest(row));
  }
}

}  // namespace

std::optional<Recalibration> recalibrate(std::vector<StatedChances> rows) {
  std::ranges::sort(rows, std::less());  // By confidence first; and sums no longer depend on order.
  std::set<std::uint8_t> folds;
  ScoreSheet stated;
  for (const StatedChances& row : rows) {
    folds.insert(row.fold);
    stated.add(row, row.chances.front(), row.chances[row.right]);
  }
  if (folds.size() < 2) return std::nullopt;
  ScoreSheet by_temperature;
  ScoreSheet by_isotonic;
  for (const std::uint8_t fold : folds) {
    add_by_temperature(fold, rows, by_temperature);
    add_by_isotonic(fold, rows, by_isotonic);
  }
  return Recalibration{.rows = rows.size(),
                       .folds = folds.size(),
                       .temperature = temperature_without(std::nullopt, rows),
                       .stated = stated.finish(),
                       .by_temperature = by_temperature.finish(),
                       .by_isotonic = by_isotonic.finish()};
}

}  // namespace assay
