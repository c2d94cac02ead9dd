#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/cascade_report.h"
#include "cli/commands.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

constexpr double dearest_case = 1000;

struct CascadeFlags {
  std::vector<std::string> runs;
  CascadeOptions cascade;
};

Value costs_value(std::vector<double>& costs) {
  return {"X,X...", [&costs](const std::string& text) {
            costs.clear();
            for (const std::string_view part : split(text, ',')) {
              costs.push_back(number_between(std::string(trim(part)), 0, dearest_case));
            }
          }};
}

ExitStatus run_cascade(const CascadeFlags& flags, Invocation& invocation) {
  CascadeOptions options = flags.cascade;
  options.load = completed(options.load, invocation);
  CascadeReport report{study_cascade(flags.runs, options)};
  std::vector<RecordedStage> stages;
  for (const CascadeStage& stage : report.study.frontier.recommended.stages) {
    const RunSource& run = report.study.runs[stage.run];
    stages.push_back({run.record ? run.record->classifier : run.classifier,
                      run.record ? run.record->spec : "", stage.threshold});
  }
  report.entry = cascade_entry(stages, invocation.config, invocation.registry);
  invocation.console.show(report);
  return ExitStatus::ok;
}

}  // namespace

Command cascade_command() {
  const auto flags = std::make_shared<CascadeFlags>();
  CascadeOptions& options = flags->cascade;
  return {
      .name = "cascade",
      .summary = "Cheap classifier first, dear one when unsure",
      .example = "assay cascade results/CHEAP results/DEAR",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN..."),
                    "Runs or predictions files, the cheapest first"),
           option("--costs", costs_value(options.costs),
                  "Each run's dollars a case, over what it recorded"),
           option("--tolerance", number_value(options.tolerance, 0, 1),
                  "Accuracy to give up for a lower cost (default 0.01)"),
           option("--seed", count_value(options.seed, 0), "For the folds (default 0)")},
          prediction_parameters(options.load.file),
      }),
      .run = [flags](Invocation& invocation) { return run_cascade(*flags, invocation); },
  };
}

}  // namespace assay::cli
