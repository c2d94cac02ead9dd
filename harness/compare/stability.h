#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "harness/compare/repeats_reader.h"

namespace assay {

constexpr double default_max_stddev = 0.2;

struct StabilityBounds {
  std::size_t min_runs = 3;
  double flaky_low = 0.1;
  double flaky_high = 0.9;
  std::optional<double> max_stddev;  // Unless it is stated, scores count only without passes.
};

enum class Severity : std::uint8_t { stable, low, medium, high };

struct CaseStability {
  RepeatedCase repeats;
  std::size_t count = 0;
  std::optional<double> pass_rate;
  std::optional<double> mean_score;
  std::optional<double> score_stddev;
  double stddev = 0;  // Of the passes, else of the scores.
  Severity severity = Severity::stable;
};

struct Stability {
  StabilityBounds bounds;
  std::vector<CaseStability> cases;
  std::vector<std::size_t> flakes;  // Places in `cases`, the least stable first.
  std::size_t too_few = 0;          // Cases with too few repeats to be called flaky.
};

// Refuses a file in which no case is repeated.
Stability stability_of(const Path& path, const StabilityBounds& bounds,
                       const PredictionFileOptions& options);

}  // namespace assay
