#include "harness/metrics/figure_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/metrics/calibration_intervals.h"
#include "support/parallel.h"

namespace assay {

std::span<const Figure> figure_table() {
  // clang-format off
  static const std::vector<Figure> table{
      {.name = "micro_f1", .title = "micro F1", .kinds = multi_task, .on_leaderboard = multi_task, .leads = multi_task,
       .of = micro_f1},
      {.name = "mae", .title = "MAE", .meaning = "the mean absolute error", .better = Direction::lower,
       .exceeds_one = true, .kinds = ordinal_task, .on_leaderboard = ordinal_task, .leads = ordinal_task,
       .of = mean_absolute_error},
      {.name = "quadratic_kappa", .title = "quadratic kappa", .lowest = -1, .kinds = ordinal_task,
       .on_leaderboard = ordinal_task, .of = quadratic_kappa},
      {.name = "accuracy", .title = "accuracy", .is_percentage = true, .kinds = one_label_task,
       .on_leaderboard = one_label_task, .leads = single_task, .of = accuracy},
      {.name = "macro_f1", .title = "macro F1", .on_leaderboard = single_task | multi_task, .of = macro_f1},
      {.name = "accuracy", .title = "exact match", .is_percentage = true, .kinds = multi_task,
       .on_leaderboard = multi_task, .of = accuracy},
      {.name = "weighted_f1", .title = "weighted F1", .of = weighted_f1},
      {.name = "samples_f1", .title = "samples F1", .kinds = multi_task, .of = samples_f1},
      {.name = "hamming_loss", .title = "Hamming loss", .better = Direction::lower, .kinds = multi_task,
       .of = hamming_loss},
      {.name = "balanced_accuracy", .title = "balanced accuracy", .is_percentage = true, .kinds = one_label_task,
       .of = balanced_accuracy},
      {.name = "mcc", .title = "MCC", .lowest = -1, .kinds = one_label_task, .of = mcc},
      {.name = "kappa", .title = "kappa", .lowest = -1, .kinds = one_label_task, .of = kappa},
      {.name = "in_scope_accuracy", .title = "accuracy in scope", .is_percentage = true, .kinds = scoped_task,
       .of = in_scope_accuracy},
      {.name = "out_of_scope_recall", .title = "recall out of scope", .is_percentage = true, .kinds = scoped_task,
       .of = out_of_scope_recall},
      {.name = "ece", .title = "ECE", .meaning = "the expected calibration error", .better = Direction::lower,
       .on_leaderboard = single_task, .of_confidences = expected_calibration_error, .interval = ece_interval},
      {.name = "brier", .title = "Brier score of the confidence", .better = Direction::lower,
       .of_confidences = brier_score, .interval = brier_interval},
      {.name = "auroc", .title = "AUROC of the confidence", .of_confidences = auroc, .interval = auroc_interval},
      {.name = "out_of_scope_auroc", .title = "AUROC of in scope against out", .kinds = scoped_task,
       .of_confidences = auroc, .interval = auroc_interval, .confidences_in = scope_confidences},
      {.name = "log_loss", .title = "log loss", .better = Direction::lower, .exceeds_one = true,
       .kinds = one_label_task, .of_rows = log_loss},
      {.name = "label_ece", .title = "mean ECE of a label", .better = Direction::lower, .kinds = multi_task,
       .of_label_chances = label_ece},
      {.name = "label_brier", .title = "mean Brier score of a label", .better = Direction::lower, .kinds = multi_task,
       .of_label_chances = label_brier},
  };
  // clang-format on
  return table;
}

std::vector<std::string> figure_names() {
  std::vector<std::string> names;
  for (const Figure& figure : figure_table()) {
    if (find_figure(figure.name) == &figure) names.emplace_back(figure.name);
  }
  return names;
}

const Figure* find_figure(std::string_view name) {
  const auto found = std::ranges::find(figure_table(), name, &Figure::name);
  return found == figure_table().end() ? nullptr : &*found;
}

unsigned traits_of(const LabelSpace* space) {
  if (space == nullptr) return single_task;
  const unsigned kind = space->has_sets()     ? multi_task
                        : space->is_ordered() ? ordinal_task
                                              : single_task;
  return space->abstention ? kind | scoped_task : kind;
}

const Figure& leading_figure(unsigned traits) {
  return *std::ranges::find_if(figure_table(),
                               [&](const Figure& figure) { return (figure.leads & traits) != 0; });
}

std::string Figure::describe_gap(double gap) const {
  return is_percentage ? fmt::format("{:.1f} points", 100 * gap) : fmt::format("{:.3f}", gap);
}

void add_figures_of_confidences(const Outcomes& run, std::span<const Outcome> rows,
                                std::span<const Confidence> confidences, FigureValues& values) {
  const std::span<const Figure> table = figure_table();
  std::vector<std::optional<Estimate>> found(table.size());
  parallel_for(table.size(), 0, [&](std::size_t at) {
    const Figure& figure = table[at];
    if (!values.suits(figure)) return;
    const std::vector<Confidence> own =
        figure.confidences_in ? figure.confidences_in(rows, run) : std::vector<Confidence>();
    const std::span<const Confidence> stated = figure.confidences_in ? own : confidences;
    std::optional<double> value;
    if (figure.of_confidences && !stated.empty()) value = figure.of_confidences(stated);
    if (figure.of_label_chances) value = figure.of_label_chances(run.chances);
    if (figure.of_rows) value = figure.of_rows(rows);
    if (!value) return;
    found[at] =
        figure.interval ? figure.interval(*value, stated) : Estimate{*value, *value, *value};
  });
  for (std::size_t at = 0; at < table.size(); ++at) {
    if (found[at]) values.set(table[at].name, *found[at]);
  }
}

}  // namespace assay
