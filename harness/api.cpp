#include "harness/api.h"

#include <fmt/core.h>

#include <map>
#include <unordered_set>

#include "corpus/label_sets.h"
#include "harness/run/evaluate.h"
#include "harness/suite/cells.h"
#include "harness/suite/placing.h"
#include "harness/suite/tabulate.h"
#include "support/io/environment.h"
#include "support/io/temporary_folder.h"

namespace assay {
namespace {

// What a reader of files sees to.
void complete(Corpus& corpus) {
  if (corpus.name.empty()) corpus.name = "cases";
  if (corpus.cases.empty()) throw Error(Place{corpus.name}, "there are no cases");
  std::unordered_set<std::string_view> ids;
  for (std::size_t number = 1; Case& item : corpus.cases) {
    const Place place{corpus.name, number++};
    if (item.id.empty()) item.id = std::to_string(place.line);
    if (item.text.empty()) item.text = joined_text(item.texts);
    if (is_label_set(item.label)) corpus.scheme.kind = TaskKind::multi;
    if (item.label.empty())
      throw Error(place, "the case has no label", {"give it one, or remove it"});
    if (!ids.insert(item.id).second)
      throw Error(place, fmt::format("the id \"{}\" is taken", item.id),
                  {"give each case its own, or none"});
  }
}

bool is_suite(const std::vector<SuiteJob>& jobs, const EvaluateOptions& options) {
  return jobs.size() > 1 || !jobs.front().experiment.value_or(options.experiment).per_label.empty();
}

void name_apart(std::vector<SuiteJob>& jobs) {
  std::map<std::string, std::size_t> uses;
  for (const SuiteJob& each : jobs) ++uses[each.job.corpus.name];
  std::map<std::string, std::size_t> seen;
  for (SuiteJob& each : jobs) {
    Corpus& corpus = each.job.corpus;
    if (uses[corpus.name] > 1) corpus.name = Path(corpus.folder) / corpus.name;
    if (const std::size_t count = ++seen[corpus.name]; count > 1)
      corpus.name += fmt::format(" #{}", count);
  }
}

// All of them before any is run, so that a slip in the last corpus costs nothing.
std::vector<std::unique_ptr<Experiment>> experiments_for(std::vector<SuiteJob> jobs,
                                                         const EvaluateOptions& options,
                                                         const Registry& registry) {
  if (jobs.empty()) throw Error("there is no corpus to evaluate on");
  const bool shards_cells = is_suite(jobs, options);
  Context context = options.context;
  if (context.cache_folder.empty()) context.cache_folder = cache_folder();
  for (SuiteJob& each : jobs) {
    complete(each.job.corpus);
    if (each.job.train) complete(*each.job.train);
  }
  name_apart(jobs);
  std::vector<std::unique_ptr<Experiment>> experiments;
  for (SuiteJob& each : jobs) {
    ExperimentOptions own = each.experiment.value_or(options.experiment);
    if (shards_cells) own.shard.reset();
    const std::string name = each.job.corpus.name;
    try {
      experiments.push_back(
          std::make_unique<Experiment>(std::move(each.job), own, registry, context));
    } catch (const Error& fault) {
      if (jobs.size() == 1 || std::string_view(fault.what()).starts_with(name)) throw;
      throw Error(Place{name}, fault.what(), fault.hints());
    }
  }
  return experiments;
}

}  // namespace

std::vector<RunSummary> evaluate(Job job, const EvaluateOptions& options,
                                 const Registry& registry) {
  std::vector<SuiteJob> jobs;
  jobs.push_back({std::move(job)});
  return evaluate_suite(std::move(jobs), options, registry).runs;
}

Results evaluate_suite(std::vector<SuiteJob> jobs, const EvaluateOptions& options,
                       const Registry& registry) {
  if (!options.suite.figure.empty()) figure_for_table(options.suite.figure);
  if (jobs.empty() || !is_suite(jobs, options)) {
    const auto experiments = experiments_for(std::move(jobs), options, registry);
    return tabulate(run_experiment(*experiments.front(), registry, options.out));
  }
  EvaluateOptions own = options;
  std::optional<TemporaryFolder> scratch;
  if (!own.context.use_cache) own.context.scratch_folder = scratch.emplace().path();
  return run_suite(experiments_for(std::move(jobs), own, registry), registry, options.out,
                   options.experiment.shard, options.suite);
}

std::vector<RunForecast> forecast(std::vector<SuiteJob> jobs, EvaluateOptions options,
                                  const Registry& registry) {
  options.context.dry_run = true;
  std::vector<RunForecast> forecasts;
  for (const auto& experiment : experiments_for(std::move(jobs), options, registry))
    std::ranges::move(forecast_runs(*experiment, registry), std::back_inserter(forecasts));
  return forecasts;
}

std::vector<RunSummary> score(const std::vector<RunSource>& runs, const ScoreOptions& options) {
  return score_suite(NamedRuns{runs}, options).runs;
}

Results score_suite(const NamedRuns& runs, const ScoreOptions& options) {
  return score_suite(load_and_place(runs.sources, options.load, options.by), options, runs.suite);
}

Results score_suite(std::vector<LoadedRun> runs, const ScoreOptions& options,
                    const std::optional<SuiteRecord>& record) {
  std::vector<RunSummary> summaries;
  for (LoadedRun& run : runs) {
    summaries.push_back(summarise(std::move(run), options.summary));
    if (!options.summary.positive.empty())
      check_positive(options.summary.positive, gold_labels(summaries.back().figures));
  }
  return tabulate(std::move(summaries), options.figure, record);
}

std::vector<Comparison> compare(const std::vector<RunSource>& runs, const CompareOptions& options,
                                const LoadOptions& load) {
  return compare_all(load_runs(runs, load), options);
}

GateResult gate(const NamedRuns& runs, const GateOptions& options) {
  return gate_runs(runs, options);
}

GateResult gate(const RunSource& run, const RunSource& baseline, GateOptions options) {
  options.baseline.clear();
  options.baseline_runs = {baseline};
  return gate_runs({.sources = {run}}, options);
}

}  // namespace assay
