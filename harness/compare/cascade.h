#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/metrics/frontier.h"
#include "harness/score/summary.h"

namespace assay {

struct CascadeOptions {
  std::vector<double> costs;  // Dollars a case, one a run, in place of what the runs recorded.
  double tolerance = 0.01;
  std::uint64_t seed = 0;
  LoadOptions load;
};

struct CascadeStudy {
  std::vector<RunSource> runs;  // In the order asked.
  std::size_t rows = 0;
  std::size_t cases = 0;
  bool in_dollars = false;  // Else a cost is the times that a case goes past the first run.
  double tolerance = 0;
  Frontier frontier;
};

// Replays stored answers on the cases that all of the runs share. It sends no request.
CascadeStudy study_cascade(const std::vector<std::string>& paths, const CascadeOptions& options);

}  // namespace assay
