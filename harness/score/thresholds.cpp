#include "harness/score/thresholds.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "corpus/task.h"
#include "harness/metrics/unit_folds.h"
#include "support/hash.h"

namespace assay {
namespace {

constexpr std::size_t recalibration_folds = 5;
constexpr double rounding_of_a_chance = 1e-3;
constexpr double rounding_of_a_sum = 0.02;

std::uint64_t content_hash(const Prediction& row) {
  std::uint64_t hash = std::bit_cast<std::uint64_t>(row.confidence.value_or(-1));
  for (const auto& [label, chance] : row.probabilities) {
    hash += stable_hash(label, std::bit_cast<std::uint64_t>(chance));
  }
  for (const std::string* field :
       {&row.label, &row.predicted, &row.raw_predicted, &row.group, &row.text}) {
    hash = stable_hash(*field, hash);
  }
  return hash;
}

std::vector<KeyedRow> keyed_rows(const LoadedRun& run) {
  std::vector<KeyedRow> rows;
  for (const std::uint64_t key : row_keys(run)) {
    rows.push_back({run.outcomes.rows[rows.size()].unit, key});
  }
  return rows;
}

// Nothing unless the row's probabilities are whole, name gold, and agree with its confidence.
std::optional<StatedChances> over_labels(const Prediction& prediction, const Outcome& row) {
  const Probabilities& given = prediction.probabilities;
  const auto find = [&](const std::string& label) {
    const auto exact = std::ranges::find(given, label, &Probabilities::value_type::first);
    if (exact != given.end()) return exact;
    return std::ranges::find(given, label_key(label),
                             [](const auto& entry) { return label_key(entry.first); });
  };
  const auto own =
      find(prediction.raw_predicted.empty() ? prediction.predicted : prediction.raw_predicted);
  const auto gold = find(prediction.label);
  if (given.size() < 2 || own == given.end() || gold == given.end() ||
      std::abs(own->second - row.confidence) > rounding_of_a_chance) {
    return std::nullopt;
  }
  StatedChances stated{.chances = {row.confidence}, .right = own == gold ? 0U : 1U};
  if (own != gold) stated.chances.push_back(gold->second);
  for (auto other = given.begin(); other != given.end(); ++other) {
    if (other != own && other != gold) stated.chances.push_back(other->second);
  }
  std::ranges::sort(std::span(stated.chances).subspan(stated.right + 1));
  const double sum = std::accumulate(stated.chances.begin(), stated.chances.end(), 0.0);
  return std::abs(sum - 1) <= rounding_of_a_sum ? std::optional(std::move(stated)) : std::nullopt;
}

std::optional<Recalibration> recalibration_of(const LoadedRun& run,
                                              std::span<const std::uint8_t> fold_of_row) {
  const std::vector<Outcome>& rows = run.outcomes.rows;
  std::vector<StatedChances> stated;
  bool of_probabilities = std::ranges::none_of(rows, [](const Outcome& row) {
    return row.has_confidence() && std::isnan(row.gold_probability);
  });
  if (of_probabilities) {
    std::size_t next = 0;
    reread(run, [&](const Prediction& prediction) {
      const std::size_t at = next++;
      if (!of_probabilities || !rows.at(at).has_confidence()) return;
      std::optional<StatedChances> chances = over_labels(prediction, rows[at]);
      of_probabilities = chances.has_value();
      if (chances) stated.emplace_back(std::move(*chances)).fold = fold_of_row[at];
    });
  }
  if (!of_probabilities) {
    stated.clear();
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const Outcome& row = rows[at];
      if (!row.has_confidence()) continue;
      stated.push_back(
          {{row.confidence, 1 - row.confidence}, row.raw_right() ? 0U : 1U, fold_of_row[at]});
    }
  }
  std::optional<Recalibration> result = recalibrate(std::move(stated));
  if (result) result->of_probabilities = of_probabilities;
  return result;
}

ConformalSets conformal_sets_of(const LoadedRun& run, std::span<const std::uint8_t> half_of_row,
                                double target) {
  const Outcomes& outcomes = run.outcomes;
  if (std::ranges::all_of(outcomes.rows,
                          [](const Outcome& row) { return std::isnan(row.gold_probability); })) {
    throw Error(Place{run.source.path.string()}, "--conformal needs each label's probability",
                {"add a column a label, called prob_LABEL, or answer with \"probabilities\""});
  }
  ConformalSets sets = conformal_sets(outcomes, half_of_row, target);
  std::size_t at = 0;
  reread(run, [&](const Prediction& row) {
    if (half_of_row[at++] == 0) return;
    const auto is_kept = [&](const auto& entry) { return entry.second >= sets.threshold; };
    const std::size_t kept = std::ranges::count_if(row.probabilities, is_kept);
    const std::size_t size = sets.threshold > 0 ? kept : std::max(kept, outcomes.class_count);
    sets.sizes.resize(std::max(sets.sizes.size(), size + 1));
    ++sets.sizes[size];
  });
  return sets;
}

}  // namespace

std::vector<std::uint64_t> row_keys(const LoadedRun& run) {
  std::vector<std::uint64_t> keys;
  keys.reserve(run.outcomes.rows.size());
  if (run.ids.size() == 0) {
    reread(run, [&](const Prediction& row) { keys.push_back(content_hash(row)); });
    keys.resize(run.outcomes.rows.size());
  } else {
    for (const Outcome& row : run.outcomes.rows) keys.push_back(stable_hash(run.ids[row.item]));
  }
  return keys;
}

void add_thresholds(const LoadedRun& run, const SummaryOptions& options, std::uint64_t seed,
                    RunSummary& summary) {
  if (!options.target_accuracy && !options.conformal && !options.recalibrate) return;
  if (options.conformal || options.recalibrate) {
    const char* flag = options.conformal ? "--conformal" : "--recalibrate";
    refuse_weights(run, flag);
    if (run.outcomes.classes().are_in_sets())
      throw Error(fmt::format("{} is for a task with one label a case", flag));
  }
  const std::optional<LabelId> abstention = run.outcomes.abstention;
  const std::vector<KeyedRow> rows = keyed_rows(run);
  if (options.target_accuracy) {
    summary.floor_choice =
        choose_floor(run.outcomes, abstention, deal_units(rows, 2, seed), *options.target_accuracy);
  }
  if (options.conformal)
    summary.conformal = conformal_sets_of(run, deal_units(rows, 2, seed), *options.conformal);
  if (!options.recalibrate) return;
  summary.recalibration = recalibration_of(run, deal_units(rows, recalibration_folds, seed));
  if (!summary.recalibration) {
    summary.figures.warnings.push_back(
        fmt::format("{} cannot be recalibrated: too few independent cases have a \"confidence\"",
                    run.source.classifier));
  }
}

}  // namespace assay
