#include "harness/api.h"

#include <fmt/core.h>

#include <unordered_set>

#include "harness/run/evaluate.h"
#include "support/io/environment.h"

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
    if (item.label.empty())
      throw Error(place, "the case has no label", {"give it one, or remove it"});
    if (!ids.insert(item.id).second)
      throw Error(place, fmt::format("the id \"{}\" is taken", item.id),
                  {"give each case its own, or none"});
  }
}

}  // namespace

std::vector<RunSummary> evaluate(Job job, const EvaluateOptions& options,
                                 const Registry& registry) {
  complete(job.corpus);
  if (job.train) complete(*job.train);
  Context context = options.context;
  if (context.cache_folder.empty()) context.cache_folder = cache_folder();
  Experiment experiment(std::move(job), options.experiment, registry, std::move(context));
  std::vector<RunSummary> runs = run_experiment(experiment, registry, options.out);
  mark_ties(runs);
  return runs;
}

std::vector<RunSummary> score(const std::vector<RunSource>& runs, const ScoreOptions& options) {
  std::vector<RunSummary> summaries;
  for (const RunSource& run : runs) {
    summaries.push_back(summarise(load_run(run, options.load), options.summary));
    if (!options.summary.positive.empty())
      check_positive(options.summary.positive, gold_labels(summaries.back().figures));
  }
  mark_ties(summaries);
  return summaries;
}

std::vector<Comparison> compare(const std::vector<RunSource>& runs, const CompareOptions& options,
                                const LoadOptions& load) {
  if (runs.size() < 2) throw Error("compare needs at least two runs", {"assay compare OLD NEW"});
  return compare_all(load_runs(runs, load), options);
}

GateResult gate(const GatedRuns& runs, const GateOptions& options) {
  return gate_runs(runs, options);
}

GateResult gate(const RunSource& run, const RunSource& baseline, GateOptions options) {
  options.baseline.clear();
  options.baseline_run = baseline;
  return gate_runs({.sources = {run}}, options);
}

}  // namespace assay
