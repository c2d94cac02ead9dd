#include "harness/score/perturbations.h"

#include <algorithm>
#include <optional>

#include "harness/import/each_row.h"
#include "harness/metrics/paired_difference.h"
#include "harness/metrics/proportion.h"

namespace assay {

std::vector<PerturbationFigures> perturbation_figures(const LoadedRun& run) {
  const std::optional<RunRecord>& record = run.source.record;
  if (!record || run.is_restored || run.file.relabelling ||
      run.outcomes.floor != record->settings.min_confidence)
    return {};
  std::vector<PerturbationFigures> figures;
  for (const std::string& name : record->settings.perturb) {
    struct Unit {
      UnitTally changed;
      UnitTally right;
      UnitTally gain;
    };
    std::vector<Unit> units(run.outcomes.unit_count);
    for_each_row(run, [&](const Prediction& row, const Outcome& outcome) {
      const auto found = std::ranges::find_if(
          row.perturbed, [&](const auto& entry) { return entry.first == name; });
      const std::string answer = found == row.perturbed.end() ? error_column : found->second;
      const double right = answer == row.label ? 1 : 0;
      Unit& unit = units[outcome.unit];
      unit.changed.add(answer == row.predicted ? 0 : 1, outcome.weight);
      unit.right.add(right, outcome.weight);
      unit.gain.add(right - (outcome.right() ? 1 : 0), outcome.weight);
    });
    Proportion changed;
    Proportion right;
    PairedDifference gain;
    for (const Unit& unit : units) {
      changed.add_unit(unit.changed);
      right.add_unit(unit.right);
      gain.add_unit(unit.gain);
    }
    figures.push_back({name, changed.estimate(), right.estimate(), gain.estimate()});
  }
  return figures;
}

}  // namespace assay
