#include <memory>

#include "cli/arguments/html_parameters.h"
#include "cli/arguments/reading_parameters.h"
#include "cli/commands.h"
#include "harness/api.h"
#include "harness/report/files_report.h"
#include "harness/report/forecast_report.h"
#include "harness/run/reading.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct EvalOptions {
  std::string corpus = default_corpus;
  std::string train;
  std::string task;
  ReadOptions reading;
  ExperimentOptions experiment;
  ClassifierFlags classifiers;
  Path out = "results";
  Detail detail = Detail::screen;
  bool dry_run = false;
  Path page;
  HtmlOptions html;
};

std::vector<Parameter> experiment_parameters(EvalOptions& flags) {
  ExperimentOptions& options = flags.experiment;
  const std::vector<std::pair<std::string, Split>> splits{
      {"train", Split::train}, {"validation", Split::validation}, {"test", Split::test}};
  return {
      setting("corpus", path_or_name_value(flags.corpus, "CORPUS"),
              "Labelled cases (default: the built-in CI logs)"),
      setting("--task", path_or_name_value(flags.task, "FILE|NAME"), "What the labels mean"),
      setting("--train", path_or_name_value(flags.train, "CORPUS"), "What classifiers learn from"),
      setting("--folds", count_value(options.plan.folds, 2, 1000),
              "Folds, if there is no split (default 5)"),
      setting("--on", choice_value(options.plan.on, splits), "The split to score (default test)"),
      setting("--split-by", text_value(options.plan.split_by, "time|KEY"),
              "Train on the past, or leave out one slice at a time"),
      setting("--holdout", number_value(options.plan.holdout, 0.001, 0.999),
              "The newest share to score, by time (default 0.3)"),
      setting("--keep-leaks", switch_value(options.plan.keep_leaks),
              "Train on copies of scored cases, as published protocols do"),
      setting("--positive", text_value(options.positive, "LABEL"),
              "Add ROC and precision-recall curves, for two labels"),
      option("--learning-curve", switch_value(options.learning_curve),
             "Show what more labels would buy"),
      setting("--repeats", count_value(options.repeats, 1, 10'000), "Ask each case N times"),
      setting("--abstain", text_value(options.abstain, "LABEL"),
              "The label of an abstention, and of what is out of scope"),
      setting("--min-confidence", number_value(options.min_confidence, 0, 1),
              "A verdict under this floor is an abstention"),
      setting("--limit", count_value(options.selection.limit, 1), "Score a stratified sample"),
      setting("--where", texts_value(options.selection.where, "KEY=VALUE"), "Score one slice"),
      option("--wrong-in", path_value(options.selection.wrong_in, "RUN"),
             "Score only the cases that RUN got wrong"),
      setting("--shard", shard_value(options.shard),
              "Score part I of N, from 1; auto asks Slurm or Kubernetes"),
  };
}

Job read_job(const EvalOptions& options, const Invocation& invocation) {
  Job job{.classifiers = invocation.config.classifiers(options.classifiers.specs)};
  // A slip in the task should not wait for a large corpus.
  Context context = invocation.context;
  if (!options.task.empty()) job.task = context.task = load_task(options.task, context.limits);
  const ReadOptions reading = reading_in(context, options.reading);
  job.corpus = open_corpus(options.corpus, reading);
  if (!options.train.empty()) job.train = open_corpus(options.train, for_another_corpus(reading));
  return job;
}

ExitStatus run_eval(const EvalOptions& options, Invocation& invocation) {
  Job job = read_job(options, invocation);
  invocation.context.dry_run = options.dry_run;
  const Context context = options.classifiers.context(invocation);
  if (options.dry_run) {
    Experiment experiment(std::move(job), options.experiment, invocation.registry, context);
    invocation.console.show(ForecastReport{forecast_runs(experiment, invocation.registry)});
    return ExitStatus::ok;
  }
  const RunsReport report{
      evaluate(std::move(job), {options.experiment, context, options.out}, invocation.registry),
      options.detail};
  const ExitStatus status = show_runs(report, invocation.console);
  if (!options.page.empty() && !scored_runs(report).empty()) {
    HtmlOptions html = completed(options.html, {}, invocation);
    html.history = options.out;
    write_output(options.page, html_report(report, html));
    if (!invocation.console.json) invocation.console.show(FilesWritten{{options.page}});
  }
  return status;
}

}  // namespace

Command eval_command() {
  const auto options = std::make_shared<EvalOptions>();
  return {
      .name = "eval",
      .summary = "Run classifiers over a labelled corpus and compare them",
      .example = "assay eval tickets.csv -c majority -c knn:lexical",
      .parameters = joined({
          options->classifiers.parameters(),
          experiment_parameters(*options),
          corpus_parameters(options->reading),
          {setting("--out", path_value(options->out, "DIR"), "Where runs go (default results)"),
           option("--dry-run", switch_value(options->dry_run),
                  "Show the first prompt and the expected cost; send nothing"),
           option("--html", page_value(options->page, "report.html"),
                  "Also write a page to explore (default report.html)")},
          html_parameters(options->html),
          detail_parameters(options->detail),
      }),
      .run = [options](Invocation& invocation) { return run_eval(*options, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
