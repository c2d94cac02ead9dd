#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/calibration.h"
#include "harness/metrics/estimate.h"
#include "harness/metrics/outcomes.h"

namespace assay {

// A floor covers the rows that keep their label under it, and accuracy is that of the label before
// any floor, among them. Equal confidences are covered together, a verdict with no confidence
// always, and an error or an abstention never. `abstention` is the task's abstain label, if any: it
// counts as an answer only where it comes with a confidence.

struct CoveragePoint {
  double floor = 0;
  std::size_t covered = 0;
  double coverage = 0;
  double accuracy = 0;
};

struct FloorFigures {
  double floor = 0;
  std::size_t covered = 0;
  Estimate coverage;
  Estimate accuracy;  // Meaningless if nothing is covered.
};

struct Coverage {
  std::vector<CoveragePoint> points;  // By rising coverage; thinned to about a hundred.
  std::vector<FloorFigures> levels;   // A few of them with intervals, by falling coverage.
};

Coverage coverage_of(const Outcomes& outcomes, std::span<const Confidence> confidences,
                     std::optional<LabelId> abstention);

FloorFigures figures_at_floor(const Outcomes& outcomes, std::optional<LabelId> abstention,
                              double floor);

// A few confident cases that happen to be right do not make a floor.
constexpr std::size_t fewest_covered_units = 10;

struct ChosenFloor {
  CoveragePoint chosen_on;
  FloorFigures held_out;
};

struct FloorChoice {
  double target = 0;
  std::size_t choosing_rows = 0;
  std::size_t held_out_rows = 0;
  std::optional<ChosenFloor> lowest;    // That reaches the target on the choosing half.
  std::optional<ChosenFloor> cautious;  // That reaches it on new cases, with 95% confidence.
  std::optional<CoveragePoint> best;    // The most accurate there; absent if too few are covered.
};

// Chooses on the rows whose `half_of_row` is 0, and reports on the others.
FloorChoice choose_floor(const Outcomes& outcomes, std::optional<LabelId> abstention,
                         std::span<const std::uint8_t> half_of_row, double target);

// The number with the fewest decimals that is over `below` and at most `confidence`.
double roundest_floor(double below, double confidence);

}  // namespace assay
