#include "harness/report/curve_sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/report/numbers.h"
#include "harness/report/run_tables.h"
#include "support/text/text.h"

namespace assay {

std::string interval_bar(const Estimate& estimate, double least, double most, std::size_t length) {
  const auto place = [&](double value) {
    return static_cast<std::size_t>(
        std::lround(ratio_or_zero(value - least, most - least) * (length - 1)));
  };
  std::string bar;
  for (std::size_t at = 0; at < length; ++at) {
    const bool inside = at > place(estimate.low) && at < place(estimate.high);
    bar += at == place(estimate.value)  ? "●"
           : at == place(estimate.low)  ? "├"
           : at == place(estimate.high) ? "┤"
           : inside                     ? "─"
                                        : "·";
  }
  return bar;
}

void render_curves(const Curves& curves, Page& page) {
  page.heading(
      fmt::format("Finding \"{}\", over {}", curves.positive, counted(curves.rows, "row")));
  page.paragraph(fmt::format("ROC AUC {}, average precision {}", decimal(curves.roc_auc),
                             decimal(curves.average_precision)),
                 Tone::plain, 2);
  std::vector<CurvePoint> shown{curves.best};
  for (const double recall : {0.25, 0.5, 0.75, 0.9, 0.95, 1.0}) {
    shown.push_back(*std::ranges::lower_bound(curves.points, recall, {}, &CurvePoint::recall));
  }
  std::ranges::sort(shown, std::greater{}, &CurvePoint::threshold);
  shown.erase(std::ranges::unique(shown, {}, &CurvePoint::threshold).begin(), shown.end());
  Table table{
      {{"threshold"}, {"recall"}, {"precision"}, {"false positives"}, {"F1"}, prose_column("")}};
  for (const CurvePoint& point : shown) {
    const bool is_best = point.threshold == curves.best.threshold;
    table.rows.push_back(
        {decimal(point.threshold),
         percent(point.recall),
         percent(point.precision),
         percent(point.false_positive_rate),
         decimal(point.f1()),
         {is_best ? "best on these cases, so a little flattering" : "", Tone::faint}});
  }
  page.table(table);
}

void render_learning_curve(std::span<const LearningPoint> points, Page& page) {
  if (points.empty()) return;
  page.heading("Learning curve");
  double least = 1;
  for (const LearningPoint& point : points) least = std::min(least, point.accuracy().low);
  least = std::floor(least * 10) / 10;
  Table table{{{"training cases"}}};
  const FigureFilter is_shown = main_figures(points.back().values);
  add_figure_columns(table, is_shown);
  table.columns.push_back(prose_column(fmt::format("{:.0f}% to 100%", 100 * least)));
  for (const LearningPoint& point : points) {
    std::vector<Cell>& row = table.rows.emplace_back(1, with_commas(point.training_cases));
    add_figure_cells(row, point.values, is_shown);
    row.emplace_back(interval_bar(point.accuracy(), least, 1, 32));
  }
  page.table(table);
  if (points.size() < 2) return;
  const double gain = points.back().values.merit() - points[points.size() - 2].values.merit();
  page.paragraph(gain > 0 ? fmt::format("The last doubling of the labels bought {}; the "
                                        "next usually buys less.",
                                        points.back().values.leader().describe_gap(gain))
                          : "The last doubling of the labels bought nothing that these cases show.",
                 Tone::plain, 2);
}

}  // namespace assay
