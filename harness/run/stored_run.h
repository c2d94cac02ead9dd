#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "harness/metrics/coverage.h"
#include "harness/metrics/curves.h"
#include "harness/metrics/figures.h"
#include "harness/metrics/recalibration.h"
#include "harness/run/fitness.h"
#include "harness/run/gate_mark.h"
#include "harness/run/prediction_reader.h"
#include "harness/run/run_record.h"
#include "harness/run/totals.h"
#include "support/name_table.h"

namespace assay {

constexpr const char* predictions_name = "predictions.jsonl";
constexpr const char* metrics_name = "metrics.json";

// A run folder, or a predictions file made anywhere.
struct RunSource {
  std::string classifier;  // The run's name for it, else the file's.
  Path path;
  Path predictions;
  std::optional<RunRecord> record;
  std::optional<GateMark> gate;
};

// Whatever its status.
RunSource run_in_folder(const Path& folder);

// Refuses a run that was interrupted.
RunSource find_run(const Path& path);

// The same for several, with names that tell them apart: where two are equal, the paths.
std::vector<RunSource> find_runs(const std::vector<std::string>& paths);

struct LoadOptions {
  PredictionFileOptions file;
  std::optional<double> min_confidence;  // A floor in place of the one that the run had.
  std::string task;                      // Whose abstain label that floor uses, if not the run's.
};

// A run's rows as numbers. For their text, see `reread`.
struct LoadedRun {
  RunSource source;
  Outcomes outcomes;
  NameTable ids;  // By Outcome::item; empty if the rows have no ids.
  Totals totals;
  PredictionFileOptions file;
};

LoadedRun load_run(const RunSource& source, const LoadOptions& options);

// Side by side, on all cores.
std::vector<LoadedRun> load_runs(const std::vector<RunSource>& sources, const LoadOptions& options);

// Streams the run's predictions again, in the order of its outcomes, without the warnings.
void reread(const LoadedRun& run, const std::function<void(const Prediction&)>& take);

struct LearningPoint {
  std::size_t training_cases = 0;
  Estimate accuracy;
  Estimate macro_f1;
};

// All that is reported about one run.
struct RunSummary {
  RunSource source;
  Figures figures;
  Totals totals;
  std::optional<Curves> curves;
  std::vector<LearningPoint> learning_curve;
  std::shared_ptr<const LoadedRun> rows;  // Null for a shard with no cases.
  std::optional<bool> tied_with_best;     // Whether a paired test cannot tell it from the leader.
  Coverage coverage;
  std::optional<FloorChoice> floor_choice;
  std::optional<Recalibration> recalibration;
  std::optional<Unfit> no_score;  // If set, the figures are not shown.
};

struct SummaryOptions {
  std::optional<std::uint64_t> seed;  // Absent: the run's own, else 0.
  std::string positive;               // The label to draw curves for, if any.
  std::optional<double> target_accuracy;
  bool recalibrate = false;
};

RunSummary summarise(LoadedRun loaded, const SummaryOptions& options = {});

// Refuses a positive label unless it is one of at most two gold labels.
void check_positive(const std::string& positive, const std::vector<std::string>& gold_labels);

}  // namespace assay
