#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/run/experiment.h"

namespace assay {

struct RunForecast {
  std::string corpus;
  std::string classifier;
  std::size_t rows = 0;
  std::optional<Forecast> forecast;  // Absent for a classifier that asks no language model.
};

// What `evaluate` would ask and spend, over all draws. The experiment's context is that of a dry
// run.
std::vector<RunForecast> forecast_runs(Experiment& experiment, const Registry& registry);

}  // namespace assay
