#include "harness/run/learning_curve.h"

#include <algorithm>

#include "harness/run/predict.h"

namespace assay {
namespace {

constexpr std::size_t most_halvings = 4;

Figures figures_with_less(const Candidate& candidate, std::size_t halvings,
                          const Context& context) {
  std::vector<Prediction> rows;
  for (const Fold& fold : candidate.folds) {
    const std::size_t size = std::max<std::size_t>(1, fold.training.size() >> halvings);
    const std::size_t first = rows.size();
    rows.resize(first + fold.held_out.size());
    FittedClassifier(*candidate.classifier,
                     shuffled(stratified_sample(fold.training, size, context.seed), context.seed))
        .predict(questions_about(fold.held_out), context.task,
                 [&](std::size_t index, Prediction row) { rows[first + index] = std::move(row); });
  }
  const RunSource source = predictions_in_memory("the learning curve", std::move(rows));
  const LabelScheme& scheme = context.task.scheme;
  return compute_figures(
      load_run(source, {.file = {.limits = context.limits,
                                 .labels = {.kind = scheme.kind, .order = scheme.order}}})
          .outcomes);
}

}  // namespace

std::vector<LearningPoint> learning_curve(const Candidate& candidate, const Figures& whole,
                                          const Context& context) {
  std::size_t size = 0;
  for (const Fold& fold : candidate.folds) size += fold.training.size();
  size /= candidate.folds.size();
  std::vector<LearningPoint> points;
  for (std::size_t halvings = most_halvings; halvings > 0; --halvings) {
    context.progress("learning curve", most_halvings - halvings, most_halvings);
    if (size >> halvings < context.task.labels.size()) continue;
    const Figures figures = figures_with_less(candidate, halvings, context);
    points.push_back({size >> halvings, figures.values});
  }
  context.progress("learning curve", most_halvings, most_halvings);
  points.push_back({size, whole.values});
  return points;
}

}  // namespace assay
