#include "harness/metrics/figure_table.h"

#include <algorithm>
#include <cmath>

#include "support/parallel.h"

namespace assay {

std::span<const Figure> figure_table() {
  // clang-format off
  static const std::vector<Figure> table{
      {.name = "accuracy", .title = "accuracy", .is_percentage = true, .on_leaderboard = true, .of = accuracy},
      {.name = "macro_f1", .title = "macro F1", .on_leaderboard = true, .of = macro_f1},
      {.name = "weighted_f1", .title = "weighted F1", .of = weighted_f1},
      {.name = "balanced_accuracy", .title = "balanced accuracy", .is_percentage = true, .of = balanced_accuracy},
      {.name = "mcc", .title = "MCC", .of = mcc},
      {.name = "kappa", .title = "kappa", .of = kappa},
      {.name = "ece", .title = "ECE", .meaning = "the expected calibration error", .better = Direction::lower,
       .on_leaderboard = true, .of_confidences = expected_calibration_error},
      {.name = "brier", .title = "Brier score of the confidence", .better = Direction::lower, .of_confidences = brier_score},
      {.name = "auroc", .title = "AUROC of the confidence", .of_confidences = auroc},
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

std::vector<double> figures_of_counts(const Margins& margins) {
  std::vector<double> values;
  for (const Figure& figure : figure_table()) {
    if (figure.of) values.push_back(figure.of(margins).value_or(NAN));
  }
  for (LabelId label = 0; label < margins.class_count; ++label) {
    const bool occurs = margins.gold[label] + margins.predicted[label] > 0;
    values.push_back(occurs ? f1(margins, label) : NAN);
  }
  return values;
}

std::span<const Estimate> take_figures_of_counts(std::span<const Estimate> estimates,
                                                 FigureValues& values) {
  for (const Figure& figure : figure_table()) {
    if (!figure.of) continue;
    if (!std::isnan(estimates.front().value)) values.set(figure.name, estimates.front());
    estimates = estimates.subspan(1);
  }
  return estimates;
}

void add_figures_of_confidences(std::span<const Outcome> rows,
                                std::span<const Confidence> confidences, FigureValues& values) {
  const std::span<const Figure> table = figure_table();
  std::vector<std::optional<double>> found(table.size());
  parallel_for(table.size(), 0, [&](std::size_t at) {
    if (table[at].of_confidences && !confidences.empty())
      found[at] = table[at].of_confidences(confidences);
    if (table[at].of_rows) found[at] = table[at].of_rows(rows);
  });
  for (std::size_t at = 0; at < table.size(); ++at) {
    if (found[at]) values.set(table[at].name, {*found[at], *found[at], *found[at]});
  }
}

}  // namespace assay
