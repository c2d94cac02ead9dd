#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/import/prediction_reader.h"
#include "harness/import/totals.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/fitness.h"
#include "support/text/name_table.h"

namespace assay {

// Refuses a run that was interrupted.
RunSource find_run(const Path& path);

// The same for several, with names that tell them apart: where two are equal, the paths.
std::vector<RunSource> find_runs(const std::vector<std::string>& paths);

struct LoadOptions {
  PredictionFileOptions file;
  std::optional<double> min_confidence;  // A floor in place of the one that the run had.
  std::string task;                      // Whose abstain label that floor uses, if not the run's.
  std::string abstain;                   // Or that label itself.
};

// A run's rows as numbers. For their text, see `reread`.
struct LoadedRun {
  RunSource source;
  Outcomes outcomes;
  NameTable ids;  // By Outcome::item; empty if the rows have no ids.
  Totals totals;
  PredictionFileOptions file;
  LoadOptions options;       // As they were given.
  bool is_restored = false;  // From a digest, which tells only what was right.
};

LoadedRun load_run(const RunSource& source, const LoadOptions& options);

// With which `read_predictions` gives the rows as `load_run` would take them.
PredictionFileOptions settled_options(const RunSource& source,
                                      const PredictionFileOptions& options);

// Side by side, on all cores.
std::vector<LoadedRun> load_runs(const std::vector<RunSource>& sources, const LoadOptions& options);

// Streams the run's predictions again, in the order of its outcomes, without the warnings.
void reread(const LoadedRun& run, const std::function<void(const Prediction&)>& take);

// For a method that counts every case alike.
void refuse_weights(const LoadedRun& run, std::string_view method);

// The fitness check, with what the rows tell. The second throws the reason.
std::optional<Unfit> unfit_for(Purpose purpose, const LoadedRun& run);
void require_fit(Purpose purpose, const LoadedRun& run);

}  // namespace assay
