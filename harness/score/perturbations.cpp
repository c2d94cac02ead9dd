#include "harness/score/perturbations.h"

#include <algorithm>
#include <optional>

#include "harness/metrics/by_unit.h"
#include "harness/metrics/paired_difference.h"
#include "harness/metrics/proportion.h"

namespace assay {

std::vector<std::string> perturbations_of(const LoadedRun& run) {
  const std::optional<RunRecord>& record = run.source.record;
  if (!record || run.is_restored || run.file.relabelling ||
      run.outcomes.floor != record->settings.min_confidence)
    return {};
  return record->settings.perturb;
}

std::vector<PerturbedRow> perturbed_rows(const LoadedRun& run, const std::string& name) {
  std::vector<PerturbedRow> rows;
  reread(run, [&](const Prediction& row) {
    const auto found =
        std::ranges::find_if(row.perturbed, [&](const auto& entry) { return entry.first == name; });
    const std::string answer = found == row.perturbed.end() ? error_column : found->second;
    rows.push_back({answer != row.predicted, answer == row.label, answer == error_column});
  });
  return rows;
}

std::vector<PerturbationFigures> perturbation_figures(const LoadedRun& run) {
  std::vector<PerturbationFigures> figures;
  for (const std::string& name : perturbations_of(run)) {
    ByUnit changed;
    ByUnit right;
    ByUnit gain;
    const std::vector<PerturbedRow> rows = perturbed_rows(run, name);
    for (std::size_t at = 0; const Outcome& outcome : run.outcomes.rows) {
      const PerturbedRow& row = rows.at(at++);
      changed.add(outcome.unit, row.is_changed ? 1 : 0, outcome.weight);
      right.add(outcome.unit, row.is_right ? 1 : 0, outcome.weight);
      gain.add(outcome.unit, (row.is_right ? 1 : 0) - (outcome.right() ? 1 : 0), outcome.weight);
    }
    figures.push_back(
        {name, changed.gathered<Proportion>().estimate(), right.gathered<Proportion>().estimate(),
         gain.gathered<PairedDifference>().estimate(),
         static_cast<std::size_t>(std::ranges::count(rows, true, &PerturbedRow::is_error))});
  }
  return figures;
}

}  // namespace assay
