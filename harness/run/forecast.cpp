#include "harness/run/forecast.h"

#include "classifiers/usage.h"
#include "harness/run/candidate.h"
#include "harness/run/check.h"

namespace assay {
namespace {

std::optional<Forecast> forecast_of(const Entrant& entrant, std::size_t repeats) {
  Classifier& classifier = *entrant.classifier;
  if (classifier.is_free()) return std::nullopt;
  std::optional<Forecast> whole;
  std::vector<Example> examples;
  for (const Fold& fold : entrant.folds) {
    if (classifier.learns()) classifier.train(examples = examples_from(fold.training));
    std::vector<Query> queries;
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      for (const Case* item : fold.held_out)
        queries.push_back(query_for(*item, static_cast<int>(repeat)));
    }
    const std::optional<Forecast> part = classifier.forecast(queries);
    if (!part) return std::nullopt;
    if (!whole) whole = Forecast{part->first_prompt};
    whole->usage += part->usage;
  }
  return whole;
}

}  // namespace

std::vector<RunForecast> forecast_runs(Experiment& experiment, std::vector<Spec> specs,
                                       const Registry& registry) {
  std::vector<RunForecast> forecasts;
  for (const Entrant& entrant : enter(experiment, std::move(specs), registry)) {
    forecasts.push_back({entrant.record.classifier, entrant.record.rows,
                         forecast_of(entrant, experiment.repeats())});
  }
  return forecasts;
}

}  // namespace assay
