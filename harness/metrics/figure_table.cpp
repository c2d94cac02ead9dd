#include "harness/metrics/figure_table.h"

#include <algorithm>

#include "harness/metrics/calibration_intervals.h"
#include "support/parallel.h"

namespace assay {

std::span<const Figure> figure_table() {
  // clang-format off
  static const std::vector<Figure> table{
      {.name = "accuracy", .title = "accuracy", .is_percentage = true, .on_leaderboard = true, .of = accuracy},
      {.name = "macro_f1", .title = "macro F1", .on_leaderboard = true, .of = macro_f1},
      {.name = "weighted_f1", .title = "weighted F1", .of = weighted_f1},
      {.name = "balanced_accuracy", .title = "balanced accuracy", .is_percentage = true, .of = balanced_accuracy},
      {.name = "mcc", .title = "MCC", .lowest = -1, .of = mcc},
      {.name = "kappa", .title = "kappa", .lowest = -1, .of = kappa},
      {.name = "ece", .title = "ECE", .meaning = "the expected calibration error", .better = Direction::lower,
       .on_leaderboard = true, .of_confidences = expected_calibration_error, .interval = ece_interval},
      {.name = "brier", .title = "Brier score of the confidence", .better = Direction::lower,
       .of_confidences = brier_score, .interval = brier_interval},
      {.name = "auroc", .title = "AUROC of the confidence", .of_confidences = auroc, .interval = auroc_interval},
      {.name = "log_loss", .title = "log loss", .better = Direction::lower, .exceeds_one = true, .of_rows = log_loss},
  };
  // clang-format on
  return table;
}

std::vector<std::string> figure_names() {
  std::vector<std::string> names;
  for (const Figure& figure : figure_table()) names.emplace_back(figure.name);
  return names;
}

const Figure* find_figure(std::string_view name) {
  const auto found = std::ranges::find(figure_table(), name, &Figure::name);
  return found == figure_table().end() ? nullptr : &*found;
}

void add_figures_of_confidences(std::span<const Outcome> rows,
                                std::span<const Confidence> confidences, FigureValues& values) {
  const std::span<const Figure> table = figure_table();
  std::vector<std::optional<Estimate>> found(table.size());
  parallel_for(table.size(), 0, [&](std::size_t at) {
    const Figure& figure = table[at];
    std::optional<double> value;
    if (figure.of_confidences && !confidences.empty()) value = figure.of_confidences(confidences);
    if (figure.of_rows) value = figure.of_rows(rows);
    if (!value) return;
    found[at] =
        figure.interval ? figure.interval(*value, confidences) : Estimate{*value, *value, *value};
  });
  for (std::size_t at = 0; at < table.size(); ++at) {
    if (found[at]) values.set(table[at].name, *found[at]);
  }
}

}  // namespace assay
