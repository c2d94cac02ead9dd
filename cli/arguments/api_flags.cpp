#include "cli/arguments/api_flags.h"

#include "cli/arguments/reading_parameters.h"
#include "harness/suite/placing.h"
#include "harness/suite/tabulate.h"

namespace assay::cli {
namespace {

bool have_rivals(std::span<const LoadedRun> runs) {
  return std::ranges::any_of(arrange(runs),
                             [](const SuiteColumn& column) { return column.cells.size() > 1; });
}

Value bound_value(std::vector<Bound>& bounds, bool is_minimum) {
  return {.placeholder = "FIGURE=X",
          .take = [&bounds, is_minimum](
                      const std::string& text) { bounds.push_back(parse_bound(text, is_minimum)); },
          .repeatable = true};
}

}  // namespace

std::vector<Parameter> EvalFlags::parameters() {
  return joined({
      classifiers.parameters(),
      corpus.parameters(),
      {setting("--shard", shard_value(corpus.experiment.shard),
               "Do part I of N, from 1; auto asks Slurm or Kubernetes"),
       figure_parameter(suite.figure),
       option("--against", path_value(suite.against, "RECORD"),
              "Say what differs from that suite, with status 1 if anything does"),
       setting("--out", path_value(out, "DIR"), "Where runs go (default results)")},
  });
}

EvaluateOptions EvalFlags::options(const Invocation& invocation) const {
  return {corpus.experiment, classifiers.context(invocation), out, suite};
}

std::vector<Parameter> ScoreFlags::parameters() {
  return joined({
      {option("--target-accuracy", number_value(options.summary.target_accuracy, 0, 1),
              "Find the floor that reaches it, such as 0.95"),
       option("--conformal", number_value(options.summary.conformal, 0.5, 0.9999),
              "Find sets of labels that hold the gold one this often, such as 0.9"),
       option("--recalibrate", switch_value(options.summary.recalibrate),
              "Show what rescaling the confidences would gain"),
       option("--seed", count_value(options.summary.seed, 0),
              "For held-out halves and folds (default: the run's, or 0)")},
      table_parameters(options),
      prediction_parameters(options.load.file),
  });
}

Results ScoreFlags::score(const NamedRuns& runs, const Invocation& invocation) const {
  ScoreOptions own = options;
  own.summary.positive = own.load.file.positive;
  own.load = completed(own.load, invocation);
  return score_suite(runs, own);
}

std::vector<Parameter> CompareFlags::parameters() {
  return joined({
      {setting("--alpha", number_value(options.alpha, 1e-9, 0.5),
               "The chance of a false alarm (default 0.05)"),
       option("--seed", count_value(options.seed, 0),
              "For the winner's expected score (default 0)"),
       figure_parameter(figure)},
      prediction_parameters(load.file),
  });
}

std::variant<ComparisonReport, RunsReport> CompareFlags::compare(
    const NamedRuns& named, Detail detail, const Invocation& invocation) const {
  std::vector<LoadedRun> runs = load_and_place(named.sources, completed(load, invocation));
  if (runs.size() > 2 && need_a_table(arrange(runs)) && have_rivals(runs))
    return report_of(score_suite(std::move(runs), {.figure = figure}, named.suite), detail);
  return ComparisonReport{compare_all(runs, options), detail};
}

std::vector<Parameter> GateFlags::parameters() {
  return joined({
      {setting("--baseline", path_value(options.baseline, "RUN|DIR"),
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
               "Cases the runs must share (default: half)")},
      prediction_parameters(options.load.file),
  });
}

GateResult GateFlags::gate(const NamedRuns& runs, const Path& runs_folder,
                           const Invocation& invocation) const {
  GateOptions own = options;
  own.load = completed(own.load, invocation);
  const std::vector<std::string> baselines = with_names_resolved({own.baseline}, runs_folder);
  if (baselines.size() > 1) {
    throw Error(
        "--baseline: " + own.baseline.string() + " has several runs, since it is of a suite",
        {"name the folder that holds the earlier suite"});
  }
  own.baseline = baselines.front();
  return assay::gate(runs, own);
}

}  // namespace assay::cli
