#pragma once

#include "harness/metrics/estimate.h"

namespace assay {

// How often something is so, and how often a classifier says so.
struct LabelledCounts {
  double labelled = 0;
  double truths = 0;    // Among the labelled,
  double verdicts = 0;  // likewise,
  double agreed = 0;    // and both.
  double unlabelled = 0;
  double unlabelled_verdicts = 0;
};

// The true share: that of the verdicts, corrected by a random sample of labels. The verdicts count
// as far as they lessen the variance (PPI++; Angelopoulos and others, 2023).
Estimate prediction_powered_share(const LabelledCounts& counts);

}  // namespace assay
