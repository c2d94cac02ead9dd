#include "harness/metrics/coverage.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

#include "harness/metrics/shares.h"

namespace assay {
namespace {

constexpr double coverage_step = 0.01;
constexpr double above_any_floor = 2;
constexpr double below_any_floor = -1;

// One-sided 99.5%, since many floors are tried and the lowest that passes is taken.
constexpr double z_of_one_floor = 2.576;

using RowFilter = std::function<bool(std::size_t)>;

// The highest floor that covers the row.
double highest_floor_of(const Outcome& row, const Outcomes& outcomes,
                        std::optional<LabelId> abstention) {
  if (row.raw >= outcomes.class_count) return below_any_floor;
  if (row.has_confidence()) return row.confidence;
  return row.raw == abstention ? below_any_floor : above_any_floor;
}

struct Step {
  CoveragePoint point;  // Its floor is the lowest confidence that it covers.
  double next_confidence = below_any_floor;
  std::size_t units = 0;

  CoveragePoint rounded() const {
    CoveragePoint result = point;
    result.floor = roundest_floor(next_confidence, point.floor);
    return result;
  }
};

// Calls `visit` for each different floor, from the highest down.
void lower_the_floor(const Outcomes& outcomes, std::optional<LabelId> abstention,
                     const RowFilter& counts, const std::function<void(const Step&)>& visit) {
  struct Answer {
    double highest_floor;
    std::uint32_t unit;
    bool right;
    double weight;
  };
  std::vector<Answer> answers;
  double rows = 0;
  for (std::size_t at = 0; at < outcomes.rows.size(); ++at) {
    if (!counts(at)) continue;
    const Outcome& row = outcomes.rows[at];
    rows += row.weight;
    const double highest_floor = std::min(highest_floor_of(row, outcomes, abstention), 1.0);
    if (highest_floor >= 0)
      answers.push_back({highest_floor, row.unit, row.raw_right(), row.weight});
  }
  std::ranges::sort(answers, std::greater(), &Answer::highest_floor);
  std::vector<bool> met(outcomes.unit_count);
  std::size_t units = 0;
  double right = 0;
  double weight = 0;
  double squared_weights = 0;
  for (std::size_t covered = 1; covered <= answers.size(); ++covered) {
    const Answer& answer = answers[covered - 1];
    if (answer.right) right += answer.weight;
    weight += answer.weight;
    squared_weights += answer.weight * answer.weight;
    if (!met[answer.unit]) ++units;
    met[answer.unit] = true;
    const double next = covered < answers.size() ? answers[covered].highest_floor : below_any_floor;
    if (next == answer.highest_floor) continue;
    const auto effective =
        static_cast<std::size_t>(std::lround(ratio_or_zero(weight * weight, squared_weights)));
    visit(
        {{answer.highest_floor, covered, ratio_or_zero(weight, rows), ratio_or_zero(right, weight)},
         next,
         std::min(units, effective)});
  }
}

FloorFigures figures_at(double floor, const Outcomes& outcomes, std::optional<LabelId> abstention,
                        const RowFilter& counts) {
  const auto covered = [&](std::size_t at) {
    return highest_floor_of(outcomes.rows[at], outcomes, abstention) >= floor;
  };
  const auto is_covered = [&](std::size_t at) {
    return counts(at) ? std::optional(Trial{0, covered(at)}) : std::nullopt;
  };
  const auto is_right = [&](std::size_t at) {
    return counts(at) && covered(at) ? std::optional(Trial{0, outcomes.rows[at].raw_right()})
                                     : std::nullopt;
  };
  const Proportion accuracy = shares(outcomes, 1, is_right).front();
  return {floor, static_cast<std::size_t>(accuracy.trials()),
          shares(outcomes, 1, is_covered).front().estimate(), accuracy.estimate()};
}

// The rows that some floor covers, each with the highest that does, lowest first.
std::vector<Confidence> sorted_highest_floors(const Outcomes& outcomes,
                                              std::span<const Confidence> confidences,
                                              std::optional<LabelId> abstention) {
  std::vector<Outcome> covered;
  std::vector<Confidence> unconditional;
  bool all_count = true;
  for (const Outcome& row : outcomes.rows) {
    const double highest_floor = highest_floor_of(row, outcomes, abstention);
    if (highest_floor > 1) unconditional.push_back({1, row.raw_right(), 0, row.weight});
    if (highest_floor < 0 && row.has_confidence()) all_count = false;
  }
  if (!all_count) {
    std::ranges::copy_if(outcomes.rows, std::back_inserter(covered),
                         [&](const Outcome& row) { return row.raw < outcomes.class_count; });
  }
  std::vector<Confidence> highest_floors =
      all_count ? std::vector(confidences.begin(), confidences.end()) : sorted_confidences(covered);
  highest_floors.insert(highest_floors.end(), unconditional.begin(), unconditional.end());
  return highest_floors;
}

// The first floor in each hundredth of coverage, and the last of all.
std::vector<CoveragePoint> thinned_points(std::span<const Confidence> highest_floors,
                                          std::size_t rows) {
  const auto band = [&](std::size_t covered) {
    return std::floor(ratio_or_zero(covered, rows) / coverage_step + 1e-9);
  };
  std::vector<CoveragePoint> points;
  double right = 0;
  double weight = 0;
  std::size_t next_band_at = 0;
  for (std::size_t covered = 1; covered <= highest_floors.size(); ++covered) {
    const std::size_t at = highest_floors.size() - covered;
    right += highest_floors[at].weight * static_cast<double>(highest_floors[at].right);
    weight += highest_floors[at].weight;
    if (covered < next_band_at && at > 0) continue;
    const double next = at > 0 ? highest_floors[at - 1].confidence : below_any_floor;
    if (next == highest_floors[at].confidence) continue;
    points.push_back({roundest_floor(next, highest_floors[at].confidence), covered,
                      std::min(ratio_or_zero(weight, rows), 1.0), ratio_or_zero(right, weight)});
    next_band_at =
        std::max(covered, static_cast<std::size_t>((band(covered) + 0.999) * coverage_step * rows));
    while (band(next_band_at) == band(covered)) ++next_band_at;
  }
  return points;
}

// With no confidences, every floor covers the same rows.
std::vector<CoveragePoint> lone_point(const Outcomes& outcomes, std::optional<LabelId> abstention) {
  std::size_t covered = 0;
  double weight = 0;
  double right = 0;
  for (const Outcome& row : outcomes.rows) {
    if (highest_floor_of(row, outcomes, abstention) <= 1) continue;
    ++covered;
    weight += row.weight;
    right += row.weight * static_cast<double>(row.raw_right());
  }
  if (covered == 0) return {};
  return {{0, covered, std::min(ratio_or_zero(weight, outcomes.rows.size()), 1.0),
           ratio_or_zero(right, weight)}};
}

}  // namespace

double roundest_floor(double below, double confidence) {
  constexpr int most_decimals = 15;
  if (below < 0) return 0;
  double scale = 1;
  for (int decimals = 0; decimals <= most_decimals; ++decimals, scale *= 10) {
    const double nearest = std::round(confidence * scale);
    const double floor = (nearest / scale > confidence ? nearest - 1 : nearest) / scale;
    if (floor > below) return floor;
  }
  return confidence;
}

Coverage coverage_of(const Outcomes& outcomes, std::span<const Confidence> confidences,
                     std::optional<LabelId> abstention) {
  const std::size_t rows = outcomes.rows.size();
  const bool all_stated =
      confidences.size() == rows && outcomes.class_count == outcomes.labels.size();
  Coverage coverage;
  if (confidences.empty()) {
    coverage.points = lone_point(outcomes, abstention);
  } else if (all_stated) {
    coverage.points = thinned_points(confidences, rows);
  } else {
    coverage.points =
        thinned_points(sorted_highest_floors(outcomes, confidences, abstention), rows);
  }
  const std::vector<CoveragePoint>& points = coverage.points;
  if (points.empty()) return coverage;
  for (const double wanted : {1.0, 0.9, 0.75, 0.5, 0.25}) {
    const auto found = std::ranges::lower_bound(points, wanted, {}, &CoveragePoint::coverage);
    const CoveragePoint& point = found == points.end() ? points.back() : *found;
    if (!coverage.levels.empty() && coverage.levels.back().floor == point.floor) continue;
    coverage.levels.push_back(
        !outcomes.has_plain_rows()
            ? figures_at_floor(outcomes, abstention, point.floor)
            : FloorFigures{
                  point.floor, point.covered, wilson_interval(point.covered, rows),
                  wilson_interval(std::round(point.accuracy * point.covered), point.covered)});
  }
  return coverage;
}

FloorFigures figures_at_floor(const Outcomes& outcomes, std::optional<LabelId> abstention,
                              double floor) {
  return figures_at(floor, outcomes, abstention, [](std::size_t) { return true; });
}

FloorChoice choose_floor(const Outcomes& outcomes, std::optional<LabelId> abstention,
                         std::span<const std::uint8_t> half_of_row, double target) {
  const RowFilter choosing = [&](std::size_t at) { return half_of_row[at] == 0; };
  std::optional<Step> lowest;
  std::optional<Step> cautious;
  std::optional<Step> best;
  lower_the_floor(outcomes, abstention, choosing, [&](const Step& step) {
    if (step.units < fewest_covered_units) return;
    const double accuracy = step.point.accuracy;
    if (!best || accuracy >= best->point.accuracy) best = step;
    if (accuracy < target) return;
    lowest = step;
    if (wilson_interval(accuracy * step.units, step.units, z_of_one_floor).low >= target)
      cautious = step;
  });
  const auto tried = [&](const std::optional<Step>& step) -> std::optional<ChosenFloor> {
    if (!step) return std::nullopt;
    const CoveragePoint point = step->rounded();
    return ChosenFloor{point, figures_at(point.floor, outcomes, abstention, std::not_fn(choosing))};
  };
  const auto choosing_rows = static_cast<std::size_t>(std::ranges::count(half_of_row, 0));
  return {.target = target,
          .choosing_rows = choosing_rows,
          .held_out_rows = half_of_row.size() - choosing_rows,
          .lowest = tried(lowest),
          .cautious = tried(cautious),
          .best = best ? std::optional(best->rounded()) : std::nullopt};
}

}  // namespace assay
