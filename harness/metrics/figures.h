#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/metrics/calibration.h"
#include "harness/metrics/confusion.h"
#include "harness/metrics/coverage.h"
#include "harness/metrics/estimate.h"
#include "harness/metrics/figure_table.h"
#include "harness/metrics/outcomes.h"

namespace assay {

struct ClassFigures {
  std::string label;
  Estimate precision;
  Estimate recall;
  Estimate f1;
  std::size_t support = 0;
};

struct SliceFigures {
  std::string slice;
  std::string value;
  std::size_t rows = 0;
  Estimate accuracy;
};

struct Figures {
  std::size_t rows = 0;
  std::size_t cases = 0;
  std::size_t units = 0;
  std::size_t errors = 0;
  FigureValues values;
  std::vector<ClassFigures> classes;  // Those that occur in gold or in predictions.
  std::vector<std::string> labels;    // What the cells' numbers stand for.
  std::vector<ConfusionCell> confusion;
  Calibration calibration;
  Coverage coverage;
  std::vector<SliceFigures> slices;
  std::vector<std::string> warnings;  // Why the intervals deserve less trust.

  Estimate accuracy() const { return values.accuracy(); }
};

std::vector<std::string> gold_labels(const Figures& figures);

// `outcomes` has at least one row. `abstention` is the label that a verdict under the floor takes.
Figures compute_figures(const Outcomes& outcomes, std::uint64_t seed,
                        std::optional<LabelId> abstention = {});

}  // namespace assay
