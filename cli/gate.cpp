#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/api.h"
#include "harness/compare/baseline.h"
#include "harness/report/gate_report.h"
#include "harness/report/markdown.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct GateFlags {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  GateOptions gate;
  Path markdown;
  Path junit;
};

Value bound_value(std::vector<Bound>& bounds, bool is_minimum) {
  return {.placeholder = "FIGURE=X",
          .take = [&bounds, is_minimum](
                      const std::string& text) { bounds.push_back(parse_bound(text, is_minimum)); },
          .repeatable = true};
}

ExitStatus run_gate(const GateFlags& flags, Invocation& invocation) {
  GateOptions options = flags.gate;
  options.load = completed(options.load, invocation);
  const std::vector<std::string> baselines =
      with_names_resolved({options.baseline}, flags.runs_folder);
  if (baselines.size() > 1) {
    throw Error(
        "--baseline: " + options.baseline.string() + " has several runs, since it is of a suite",
        {"name the folder that holds the earlier suite"});
  }
  options.baseline = baselines.front();
  const std::vector<std::string> paths = with_names_resolved(flags.runs, flags.runs_folder);
  const GateResult result = gate(find_named_runs(paths, invocation.context.notify), options);
  if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(result));
  if (!flags.junit.empty()) write_output(flags.junit, junit_of(result));
  invocation.console.show(result);
  if (result.outcome() == GateOutcome::inconclusive) return ExitStatus::failed;
  return result.passed() ? ExitStatus::ok : ExitStatus::found;
}

}  // namespace

Command gate_command() {
  const auto flags = std::make_shared<GateFlags>();
  GateOptions& options = flags->gate;
  return {
      .name = "gate",
      .summary = "Pass or fail a run against a baseline, for CI",
      .example = "assay gate new-runs --baseline history --min recall:fraud=0.9 --max ece=0.05",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN..."),
                    "Runs; a folder of them means each classifier's newest"),
           setting("--baseline", path_value(options.baseline, "RUN|DIR"),
                   "A run, or a folder of earlier runs"),
           setting("--allow-missing-baseline", switch_value(options.allow_missing_baseline),
                   "This may be the first run"),
           option("--accept", switch_value(options.accept),
                  "The change is meant: judge later runs against this one"),
           setting("--alpha", number_value(options.alpha, 1e-9, 0.5),
                   "The chance of a false alarm (default 0.05)"),
           setting("--margin", number_value(options.margin, 0, 1),
                   "A drop this large that may be chance is inconclusive (default 0.05)"),
           setting("--max-drop", number_value(options.max_drop, 0, 1),
                   "Fail if accuracy falls by more, such as 0.02"),
           setting("--max-broken", count_value(options.max_broken, 0), "Fail if more cases break"),
           setting("--min", bound_value(options.bounds, true),
                   "Fail under this: accuracy=0.9, recall:LABEL=0.8, pass_rate=0.6"),
           setting("--max", bound_value(options.bounds, false),
                   "Fail over this: ece=0.05, errors=0, cost=2"),
           setting("--min-shared", count_value(options.min_shared, 1),
                   "Cases the runs must share (default: half)"),
           option("--markdown", path_value(flags->markdown, "FILE"),
                  "Also write the result as Markdown"),
           option("--junit", path_value(flags->junit, "FILE"), "Also write it as JUnit XML")},
          {runs_folder_parameter(flags->runs_folder)},
          prediction_parameters(options.load.file),
      }),
      .run = [flags](Invocation& invocation) { return run_gate(*flags, invocation); },
  };
}

}  // namespace assay::cli
