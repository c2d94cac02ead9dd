#include "harness/run/forecast.h"

#include "classifiers/usage.h"
#include "harness/run/candidate.h"
#include "harness/run/predict.h"

namespace assay {
namespace {

void add_forecast(const Candidate& candidate, const Experiment& experiment, RunForecast& run) {
  Classifier& classifier = *candidate.classifier;
  run.rows += candidate.record.rows;
  if (classifier.is_free()) return;
  for (const Fold& fold : candidate.folds) {
    const std::optional<Forecast> part =
        FittedClassifier(classifier, fold.training)
            .forecast(experiment.questions(fold.held_out, candidate.record));
    if (!part) return;
    if (!run.forecast) run.forecast = Forecast{part->first_prompt};
    run.forecast->usage += part->usage;
  }
}

}  // namespace

std::vector<RunForecast> forecast_runs(Experiment& experiment, const Registry& registry) {
  std::vector<RunForecast> forecasts;
  for (const Candidate& candidate : set_up_candidates(experiment, registry)) {
    RunForecast run{candidate.record.corpus.name, candidate.record.classifier};
    for (const Candidate& draw : draws_of(candidate, experiment.options()))
      add_forecast(draw, experiment, run);
    forecasts.push_back(std::move(run));
  }
  return forecasts;
}

}  // namespace assay
