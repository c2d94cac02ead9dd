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
  Estimate difference;     // From the plain accuracy, paired.
  std::size_t errors = 0;  // Rows with no usable answer, which count as wrong.
};

// None for a run without --perturb, or whose answers are read otherwise than they were stored.
std::vector<std::string> perturbations_of(const LoadedRun& run);

struct PerturbedRow {
  bool is_changed = false;
  bool is_right = false;
  bool is_error = false;
};

// In the order of its outcomes.
std::vector<PerturbedRow> perturbed_rows(const LoadedRun& run, const std::string& name);

std::vector<PerturbationFigures> perturbation_figures(const LoadedRun& run);

}  // namespace assay
