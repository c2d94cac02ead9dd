#include "harness/run/forecast.h"

#include "classifiers/usage.h"
#include "harness/run/candidate.h"
#include "harness/run/predict.h"

namespace assay {
namespace {

std::optional<Forecast> forecast_of(const Candidate& candidate, std::size_t repeats) {
  Classifier& classifier = *candidate.classifier;
  if (classifier.is_free()) return std::nullopt;
  std::optional<Forecast> whole;
  for (const Fold& fold : candidate.folds) {
    const std::optional<Forecast> part = FittedClassifier(classifier, fold.training)
                                             .forecast(questions_about(fold.held_out, repeats));
    if (!part) return std::nullopt;
    if (!whole) whole = Forecast{part->first_prompt};
    whole->usage += part->usage;
  }
  return whole;
}

}  // namespace

std::vector<RunForecast> forecast_runs(Experiment& experiment, const Registry& registry) {
  std::vector<RunForecast> forecasts;
  for (const Candidate& candidate : set_up_candidates(experiment, registry)) {
    forecasts.push_back({candidate.record.classifier, candidate.record.rows,
                         forecast_of(candidate, experiment.repeats())});
  }
  return forecasts;
}

}  // namespace assay
