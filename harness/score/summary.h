#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/import/loaded_run.h"
#include "harness/metrics/conformal.h"
#include "harness/metrics/coverage.h"
#include "harness/metrics/curves.h"
#include "harness/metrics/figures.h"
#include "harness/metrics/recalibration.h"
#include "harness/score/perturbations.h"

namespace assay {

struct LearningPoint {
  std::size_t training_cases = 0;
  FigureValues values;

  Estimate accuracy() const { return values.accuracy(); }
};

using FigureFilter = std::function<bool(const Figure&)>;

// The figures of counts on the leaderboard of such a run.
inline FigureFilter main_figures(const FigureValues& values) {
  return [traits = values.traits()](const Figure& figure) {
    return (figure.on_leaderboard & traits) != 0 && figure.is_of_counts();
  };
}

// All that is reported about one run.
struct RunSummary {
  RunSource source;
  Figures figures;
  Totals totals;
  std::optional<Curves> curves;
  std::vector<LearningPoint> learning_curve;
  std::shared_ptr<const LoadedRun> rows;    // Null for a shard with no cases.
  std::optional<bool> tied_with_best;       // Whether a paired test cannot tell it from the leader.
  std::optional<double> expected_accuracy;  // Of the leader on new cases, without a winner's luck.
  std::optional<FloorChoice> floor_choice;
  std::optional<ConformalSets> conformal;
  std::optional<Recalibration> recalibration;
  std::vector<PerturbationFigures> perturbations;
  std::optional<Unfit> no_score;  // If set, the figures are not shown.
};

struct SummaryOptions {
  std::optional<std::uint64_t> seed;  // Absent: the run's own, else 0.
  std::string positive;               // The label to draw curves for, if any.
  std::optional<double> target_accuracy;
  std::optional<double> conformal;  // How often a set of labels is to hold the gold one.
  bool recalibrate = false;
};

RunSummary summarise(LoadedRun loaded, const SummaryOptions& options = {});

// Refuses a positive label unless it is one of at most two gold labels.
void check_positive(const std::string& positive, const std::vector<std::string>& gold_labels);

}  // namespace assay
