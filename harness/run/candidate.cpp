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

std::vector<Entrant> enter(Experiment& experiment, std::vector<Spec> specs,
                           const Registry& registry) {
  const bool by_default = specs.empty();
  if (by_default) specs = registry.defaults(experiment.context().task);
  number_equal_names(specs);
  const std::vector<Query> queries = experiment.all_queries();
  std::vector<Entrant> entrants;
  for (const Spec& spec : specs) {
    try {
      Entrant entrant{registry.make(spec, experiment.context())};
      entrant.classifier->foresee(queries);
      entrant.folds = experiment.folds(spec, entrant.classifier->learns());
      entrant.record = experiment.record_for(spec, *entrant.classifier);
      entrants.push_back(std::move(entrant));
    } catch (const Unavailable& lack) {
      if (!by_default || (entrants.empty() && &spec == &specs.back())) throw;
      experiment.context().notify(fmt::format(
          "{}; it is left out, and `-c {}` says how to mend that", lack.what(), spec.name));
    }
  }
  experiment.join_copies();
  for (Entrant& entrant : entrants) {
    for (const Entrant& other : entrants) {
      if (&other != &entrant) entrant.record.beside.push_back(other.record.classifier);
    }
  }
  return entrants;
}

}  // namespace assay
