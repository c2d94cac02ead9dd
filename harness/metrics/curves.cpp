#include "harness/metrics/curves.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "harness/metrics/jackknife.h"
#include "harness/metrics/proportion.h"

namespace assay {
namespace {

constexpr std::size_t most_points = 200;
constexpr std::size_t most_jackknifed_steps = 1000;

struct Scored {
  double chance;
  bool positive;
  std::uint32_t unit;
  double weight;
};

// Rounded, so that 1 - 0.7 ties with 0.3.
std::optional<double> chance_of(LabelId positive, const Outcome& row) {
  const auto for_label = [&](LabelId label, double chance) {
    return std::round((label == positive ? chance : 1 - chance) * 1e14) / 1e14;
  };
  if (!std::isnan(row.gold_probability)) return for_label(row.gold, row.gold_probability);
  if (row.has_confidence()) return for_label(row.raw, row.confidence);
  return std::nullopt;
}

// `counts` has the negatives and then the positives of each step, by falling threshold.
std::vector<CurvePoint> points_of(std::span<const double> counts) {
  double negatives = 0;
  double positives = 0;
  std::vector<CurvePoint> points;
  for (std::size_t at = 0; at < counts.size(); at += 2) {
    negatives += counts[at];
    positives += counts[at + 1];
    points.push_back({0, ratio_or_zero(positives, positives + negatives), positives, negatives});
  }
  if (std::min(negatives, positives) < 1e-9) return {};
  for (CurvePoint& point : points) {
    point.recall /= positives;
    point.false_positive_rate /= negatives;
  }
  return points;
}

double roc_auc(std::span<const CurvePoint> points) {
  double area = 0;
  CurvePoint last;
  for (const CurvePoint& point : points) {
    area +=
        (point.false_positive_rate - last.false_positive_rate) * (point.recall + last.recall) / 2;
    last = point;
  }
  return area;
}

double average_precision(std::span<const CurvePoint> points) {
  double area = 0;
  double last_recall = 0;
  for (const CurvePoint& point : points) {
    area += (point.recall - last_recall) * point.precision;
    last_recall = point.recall;
  }
  return area;
}

std::vector<double> areas_of(std::span<const double> counts) {
  const std::vector<CurvePoint> points = points_of(counts);
  if (points.empty()) return {NAN, NAN};
  return {roc_auc(points), average_precision(points)};
}

// Neighbouring steps are merged where there are very many, which bounds the jackknife's cost.
void add_intervals(std::vector<CellRow> rows, std::size_t steps, Curves& curves) {
  const std::size_t merged = std::min(steps, most_jackknifed_steps);
  std::vector<double> counts(2 * merged + 4);  // With an empty step at each end.
  for (CellRow& row : rows)
    counts[row.cell = (row.cell / 2 * merged / steps + 1) * 2 + row.cell % 2] += row.weight;
  const double row_count = std::reduce(counts.begin(), counts.end());
  const Jackknife jackknife(std::move(rows));
  std::vector<Spread> spreads = jackknife.spreads([&](std::span<const CellCount> left_out) {
    std::vector<double> rest = counts;
    for (const CellCount each : left_out) rest[each.cell] -= each.count;
    return areas_of(rest);
  });
  const double quantile = t_for_units(jackknife.effective_units());
  for (const std::size_t cell :
       {std::size_t{0}, std::size_t{1}, counts.size() - 2, counts.size() - 1}) {
    std::vector<double> more = counts;
    more[cell] = quantile * quantile * row_count / jackknife.effective_units();
    for (std::size_t at = 0; const double area : areas_of(more)) spreads[at++].reach(area);
  }
  for (std::size_t at = 0; Estimate* area : {&curves.roc_auc, &curves.average_precision}) {
    spreads[at].value = area->value;
    *area = score_interval(spreads[at++], quantile, 0, 1);
  }
}

}  // namespace

std::optional<Curves> curves_of(const Outcomes& outcomes, LabelId positive) {
  std::vector<Scored> scored;
  for (const Outcome& row : outcomes.rows) {
    if (const auto chance = chance_of(positive, row))
      scored.push_back({*chance, row.gold == positive, row.unit, row.weight});
  }
  std::ranges::sort(scored, std::greater{}, &Scored::chance);
  std::vector<double> thresholds;
  std::vector<double> counts;
  std::vector<CellRow> rows;
  for (const Scored& row : scored) {
    if (thresholds.empty() || thresholds.back() != row.chance) thresholds.push_back(row.chance);
    counts.resize(2 * thresholds.size());
    rows.push_back(
        {row.unit, static_cast<std::uint32_t>(counts.size() - (row.positive ? 1 : 2)), row.weight});
    counts[rows.back().cell] += row.weight;
  }
  std::vector<CurvePoint> points = points_of(counts);
  if (points.empty()) return std::nullopt;
  for (std::size_t at = 0; at < points.size(); ++at) points[at].threshold = thresholds[at];

  Curves curves{.positive = outcomes.labels[positive],
                .rows = scored.size(),
                .roc_auc = {roc_auc(points)},
                .average_precision = {average_precision(points)},
                .best = std::ranges::max(points, {}, &CurvePoint::f1)};
  add_intervals(std::move(rows), points.size(), curves);
  const std::size_t kept = std::min(points.size(), most_points);
  for (std::size_t at = 1; at <= kept; ++at)
    curves.points.push_back(points[at * points.size() / kept - 1]);
  return curves;
}

}  // namespace assay
