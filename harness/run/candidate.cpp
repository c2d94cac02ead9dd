#include "harness/run/candidate.h"

#include <fmt/core.h>

#include <map>

namespace assay {
namespace {

void number_equal_names(std::vector<Spec>& specs) {
  std::map<std::string, int> seen;
  for (Spec& spec : specs) {
    if (const int count = ++seen[spec.name]; count > 1) spec.name += fmt::format(" #{}", count);
  }
}

}  // namespace

std::vector<Candidate> set_up_candidates(Experiment& experiment, const Registry& registry) {
  std::vector<Spec> specs = experiment.classifiers();
  const bool by_default = specs.empty();
  if (by_default) specs = registry.defaults(experiment.context().task);
  number_equal_names(specs);
  const std::vector<Query> queries = experiment.all_queries();
  std::vector<Candidate> candidates;
  for (const Spec& spec : specs) {
    try {
      Candidate candidate{registry.make(spec, experiment.context())};
      candidate.classifier->foresee(queries);
      candidate.folds = experiment.folds(spec, candidate.classifier->learns());
      candidate.record = experiment.record_for(spec, *candidate.classifier);
      candidates.push_back(std::move(candidate));
    } catch (const Unavailable& lack) {
      if (!by_default || (candidates.empty() && &spec == &specs.back())) throw;
      experiment.context().notify(fmt::format(
          "{}; it is left out, and `-c {}` says how to mend that", lack.what(), spec.name));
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

}  // namespace assay
