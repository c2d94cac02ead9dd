#pragma once

#include <string>
#include <vector>

#include "harness/import/loaded_run.h"
#include "harness/metrics/estimate.h"

namespace assay {

struct PerturbationFigures {
  std::string name;
  Estimate changed;  // The share of verdicts that differ from the plain ones.
  Estimate accuracy;
  Estimate difference;  // From the plain accuracy, paired.
};

// None for a run without --perturb, or whose answers are read otherwise than they were stored.
std::vector<PerturbationFigures> perturbation_figures(const LoadedRun& run);

}  // namespace assay
