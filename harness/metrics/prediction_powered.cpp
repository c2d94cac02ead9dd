#include "harness/metrics/prediction_powered.h"

#include <algorithm>

#include "harness/metrics/proportion.h"

namespace assay {

Estimate prediction_powered_share(const LabelledCounts& counts) {
  const double n = counts.labelled;
  const double all = n + counts.unlabelled;
  const double truth = counts.truths / n;
  const double said = counts.verdicts / n;
  const double said_elsewhere = ratio_or_zero(counts.unlabelled_verdicts, counts.unlabelled);
  const double said_in_all = (counts.verdicts + counts.unlabelled_verdicts) / all;
  const double covariance = counts.agreed / n - truth * said;
  const double trust = std::clamp(ratio_or_zero(covariance * counts.unlabelled * (all - 1),
                                                all * all * said_in_all * (1 - said_in_all)),
                                  0.0, 1.0);
  const double share = truth + trust * (said_elsewhere - said);
  if (trust == 0 || share <= 0 || share >= 1) return part_interval(counts.truths, n);
  // Two more disagreements than were seen, since a sample of a rare label often shows none.
  const double residual =
      truth * (1 - truth) - 2 * trust * covariance + trust * trust * (said * (1 - said) + 2 / n);
  const double variance =
      residual / n + trust * trust * said_elsewhere * (1 - said_elsewhere) / counts.unlabelled;
  const double size = share * (1 - share) / variance;
  return wilson_interval(share * size, size);
}

}  // namespace assay
