#include "harness/run/learning_curve.h"

#include <algorithm>
#include <mutex>

#include "harness/import/outcome_builder.h"
#include "harness/run/check.h"

namespace assay {
namespace {

constexpr std::size_t most_halvings = 4;

Figures figures_with_less(const Entrant& entrant, std::size_t halvings, const Context& context) {
  OutcomeBuilder outcomes("the learning curve", context.limits, ignore_notice);
  std::mutex mutex;
  for (const Fold& fold : entrant.folds) {
    const std::size_t size = std::max<std::size_t>(1, fold.training.size() >> halvings);
    const std::vector<Example> examples =
        examples_from(shuffled(stratified_sample(fold.training, size, context.seed), context.seed));
    entrant.classifier->train(examples);
    entrant.classifier->classify(queries_for(fold.held_out), [&](std::size_t index,
                                                                 Verdict verdict) {
      const Prediction prediction = judge(*fold.held_out[index], std::move(verdict), context.task);
      const std::scoped_lock lock(mutex);
      outcomes.add(prediction, 0);
    });
  }
  return compute_figures(outcomes.take_outcomes(), context.seed);
}

}  // namespace

std::vector<LearningPoint> learning_curve(const Entrant& entrant, const Figures& whole,
                                          const Context& context) {
  std::size_t size = 0;
  for (const Fold& fold : entrant.folds) size += fold.training.size();
  size /= entrant.folds.size();
  std::vector<LearningPoint> points;
  for (std::size_t halvings = most_halvings; halvings > 0; --halvings) {
    context.progress("learning curve", most_halvings - halvings, most_halvings);
    if (size >> halvings < context.task.labels.size()) continue;
    const Figures figures = figures_with_less(entrant, halvings, context);
    points.push_back({size >> halvings, figures.accuracy, figures.macro_f1});
  }
  context.progress("learning curve", most_halvings, most_halvings);
  points.push_back({size, whole.accuracy, whole.macro_f1});
  return points;
}

}  // namespace assay
