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
  LoadOptions load;
  SummaryOptions summary;
  Detail detail = Detail::screen;
};

ExitStatus run_score(const ScoreFlags& options, Invocation& invocation) {
  const std::vector<RunSource> sources =
      find_runs(with_names_resolved(options.runs, options.runs_folder));
  SummaryOptions summary = options.summary;
  summary.positive = options.load.file.positive;
  return show_runs({score(sources, {completed(options.load, invocation), summary}), options.detail},
                   invocation.console);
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
           option("--min-confidence", number_value(options->load.min_confidence, 0, 1),
                  "Count a verdict under this floor as an abstention"),
           option("--task", text_value(options->load.task, "FILE|NAME"),
                  "The task whose abstain label that floor uses"),
           option("--target-accuracy", number_value(options->summary.target_accuracy, 0, 1),
                  "Find the floor that reaches it, such as 0.95"),
           option("--conformal", number_value(options->summary.conformal, 0.5, 0.9999),
                  "Find sets of labels that hold the gold one this often, such as 0.9"),
           option("--recalibrate", switch_value(options->summary.recalibrate),
                  "Show what rescaling the confidences would gain"),
           option("--seed", count_value(options->summary.seed, 0),
                  "For held-out halves and folds (default: the run's, or 0)")},
          {runs_folder_parameter(options->runs_folder)},
          prediction_parameters(options->load.file),
          detail_parameters(options->detail),
      }),
      .run = [options](Invocation& invocation) { return run_score(*options, invocation); },
  };
}

}  // namespace assay::cli
