#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/metrics/calibration.h"
#include "harness/metrics/confusion.h"
#include "harness/metrics/count_figures.h"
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
  std::size_t support = 0;  // These three count rows, whatever their weights.
  std::size_t given = 0;
  std::size_t found = 0;
  std::optional<LabelChances> chances;
};

struct SliceFigures {
  std::string slice;
  std::string value;
  std::size_t rows = 0;
  Estimate accuracy;
  std::optional<Estimate> leading;  // Where another figure leads, and the slice has few values.
};

// What the confidence floor did.
struct FloorEffect {
  std::size_t floored = 0;  // Rows that were under it.
  double answered = 0;      // The share of rows that are no error, abstention or floored label.
  Estimate accuracy_before;
};

// The commonest gold label, and the accuracy of always giving it.
struct MajorityShare {
  std::string label;
  double share = 0;
};

struct Figures {
  std::size_t rows = 0;
  std::size_t cases = 0;
  std::size_t units = 0;
  std::size_t errors = 0;
  std::optional<double> effective_size;  // Kish's, where the cases have weights.
  FigureValues values;
  std::vector<ClassFigures> classes;  // Those that occur in gold or in predictions.
  std::vector<std::string> labels;    // What the cells' numbers stand for.
  // Where labels are sets, what is given in place of what; the last label then stands for nothing.
  std::vector<ConfusionCell> confusion;
  Calibration calibration;
  Coverage coverage;
  FloorEffect floor;
  MajorityShare majority;
  std::vector<SliceFigures> slices;
  std::vector<std::string> warnings;        // Why the intervals deserve less trust.
  std::vector<std::string> label_warnings;  // Those that accuracy is free of.

  std::vector<std::string> all_warnings() const {
    std::vector<std::string> all = warnings;
    all.insert(all.end(), label_warnings.begin(), label_warnings.end());
    return all;
  }

  Estimate accuracy() const { return values.accuracy(); }
  bool are_of_sets() const { return (values.traits() & multi_task) != 0; }
};

std::vector<std::string> gold_labels(const Figures& figures);

// `outcomes` has at least one row. `abstention` is the label that a verdict under the floor takes.
Figures compute_figures(const Outcomes& outcomes, std::optional<LabelId> abstention = {},
                        const SampledLabels& sampled_from = {});

}  // namespace assay
