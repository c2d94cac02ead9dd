#include "harness/run/candidate.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "support/random.h"

namespace assay {
namespace {

void number_equal_names(std::vector<Spec>& specs) {
  std::map<std::string, int> seen;
  for (Spec& spec : specs) {
    if (const int count = ++seen[spec.name]; count > 1) spec.name += fmt::format(" #{}", count);
  }
}

}  // namespace

std::vector<Candidate> set_up_candidates(Experiment& experiment, const Registry& registry,
                                         const TakeFault& take_fault) {
  std::vector<Spec> specs = experiment.classifiers();
  const bool by_default = specs.empty();
  if (by_default) specs = registry.defaults(experiment.context().task);
  number_equal_names(specs);
  const std::vector<Query> queries = experiment.all_queries();
  std::vector<Candidate> candidates;
  for (const Spec& spec : specs) {
    try {
      Candidate candidate{.classifier = registry.make(spec, experiment.context()),
                          .number = static_cast<std::size_t>(&spec - specs.data())};
      candidate.classifier->foresee(queries);
      candidate.folds = experiment.folds(spec, candidate.classifier->learns());
      candidate.record = experiment.record_for(spec, *candidate.classifier);
      candidates.push_back(std::move(candidate));
    } catch (const Error& fault) {
      if (by_default && dynamic_cast<const Unavailable*>(&fault) != nullptr &&
          (!candidates.empty() || &spec != &specs.back())) {
        experiment.context().notify(fmt::format(
            "{}; it is left out, and `-c {}` says how to mend that", fault.what(), spec.name));
      } else if (take_fault) {
        take_fault(spec, fault);
      } else {
        throw;
      }
    }
  }
  experiment.join_copies();
  for (Candidate& candidate : candidates) {
    for (const Candidate& other : candidates) {
      if (&other != &candidate) candidate.record.beside.push_back(other.record.classifier);
    }
  }
  return candidates;
}

std::vector<Candidate> draws_of(Candidate candidate, const ExperimentOptions& options) {
  constexpr std::size_t usual_draws = 5;
  const std::set<std::size_t> sizes(options.per_label.begin(), options.per_label.end());
  const bool learns = candidate.classifier->learns();
  const std::size_t draws = options.draws.value_or(usual_draws);
  std::vector<Candidate> runs;
  for (const std::size_t size : sizes) {
    for (std::size_t draw = 1; learns && size > 0 && draw <= draws; ++draw) {
      Candidate& run = runs.emplace_back(candidate);
      RunSettings& settings = run.record.settings;
      settings.per_label = size;
      settings.draw = draw;
      settings.draws = draws;
      for (Fold& fold : run.folds)
        fold.training = few_of_each_label(fold.training, size, Random(settings.seed, draw)());
    }
  }
  if (runs.empty() || sizes.contains(0)) runs.push_back(std::move(candidate));
  return runs;
}

}  // namespace assay
