#include <memory>

#include "cli/arguments/api_flags.h"
#include "cli/commands.h"

namespace assay::cli {
namespace {

struct ScoreArguments {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  ScoreFlags flags;
  Detail detail = Detail::screen;
};

ExitStatus run_score(const ScoreArguments& given, Invocation& invocation) {
  const NamedRuns runs = runs_to_show(given.runs, given.runs_folder, invocation);
  return show_runs(report_of(given.flags.score(runs, invocation), given.detail),
                   invocation.console);
}

}  // namespace

Command score_command() {
  const auto options = std::make_shared<ScoreArguments>();
  return {
      .name = "score",
      .summary = "Figures for predictions made anywhere",
      .example = "assay score predictions.csv",
      .parameters = joined({
          {required("predictions", texts_value(options->runs, "FILE|RUN..."),
                    "Rows with a gold `label` and what was `predicted`, or a log of promptfoo or "
                    "Inspect")},
          options->flags.parameters(),
          {runs_folder_parameter(options->runs_folder)},
          detail_parameters(options->detail),
      }),
      .run = [options](Invocation& invocation) { return run_score(*options, invocation); },
  };
}

}  // namespace assay::cli
