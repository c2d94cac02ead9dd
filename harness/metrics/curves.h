#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/outcomes.h"

namespace assay {

// What happens if every row with at least this chance of the positive label is called positive.
struct CurvePoint {
  double threshold = 0;
  double precision = 0;
  double recall = 0;
  double false_positive_rate = 0;

  double f1() const { return ratio_or_zero(2 * precision * recall, precision + recall); }
};

// The ROC and precision-recall curves of one of two labels.
struct Curves {
  std::string positive;
  std::size_t rows = 0;  // Those with a probability or a confidence.
  Estimate roc_auc;
  Estimate average_precision;
  CurvePoint best;                 // By F1, on these same rows.
  std::vector<CurvePoint> points;  // By falling threshold; thinned to a few hundred.
};

// Nothing unless both labels occur among the rows that have a probability or a confidence.
std::optional<Curves> curves_of(const Outcomes& outcomes, LabelId positive);

}  // namespace assay
