#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/api.h"

namespace assay::cli {
namespace {

struct ScoreFlags {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  ScoreOptions score;
  Detail detail = Detail::screen;
};

ExitStatus run_score(const ScoreFlags& options, Invocation& invocation) {
  ScoreOptions score = options.score;
  score.summary.positive = score.load.file.positive;
  score.load = completed(score.load, invocation);
  const NamedRuns runs = runs_to_show(options.runs, options.runs_folder, invocation);
  return show_runs(report_of(score_suite(runs, score), options.detail), invocation.console);
}

}  // namespace

Command score_command() {
  const auto options = std::make_shared<ScoreFlags>();
  return {
      .name = "score",
      .summary = "Figures for predictions made anywhere",
      .example = "assay score predictions.csv",
      .parameters = joined({
          {required("predictions", texts_value(options->runs, "FILE|RUN..."),
                    "Rows with a gold `label` and what was `predicted`, or a log of promptfoo or "
                    "Inspect"),
           option("--target-accuracy", number_value(options->score.summary.target_accuracy, 0, 1),
                  "Find the floor that reaches it, such as 0.95"),
           option("--conformal", number_value(options->score.summary.conformal, 0.5, 0.9999),
                  "Find sets of labels that hold the gold one this often, such as 0.9"),
           option("--recalibrate", switch_value(options->score.summary.recalibrate),
                  "Show what rescaling the confidences would gain"),
           option("--seed", count_value(options->score.summary.seed, 0),
                  "For held-out halves and folds (default: the run's, or 0)")},
          table_parameters(options->score),
          {runs_folder_parameter(options->runs_folder)},
          prediction_parameters(options->score.load.file),
          detail_parameters(options->detail),
      }),
      .run = [options](Invocation& invocation) { return run_score(*options, invocation); },
  };
}

}  // namespace assay::cli
