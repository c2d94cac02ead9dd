#pragma once

#include <cstddef>
#include <string>

#include "corpus/splits.h"
#include "harness/metrics/estimate.h"

namespace assay {

struct CorpusPrecisionOptions {
  double accuracy = 0.8;  // That a classifier is supposed to score.
  double margin = 0.02;   // The half-width that is wanted.
};

// The 95% interval that the scored cases buy, if each group is right or wrong as a whole.
struct CorpusPrecision {
  std::string scored_on;
  std::size_t cases = 0;
  std::size_t units = 0;
  double effective_size = 0;  // Less than `units` if their sizes are uneven.
  Estimate interval;
  double wanted_margin = 0;
  std::size_t units_needed = 0;
  std::size_t cases_needed = 0;  // With groups like today's.

  // The label with the fewest units, and the interval of its recall.
  std::string rarest_label;
  std::size_t rarest_units = 0;
  Estimate rarest_interval;
};

constexpr double margin_of(const Estimate& interval) { return (interval.high - interval.low) / 2; }

CorpusPrecision precision_of(const Cases& scored, std::string scored_on,
                             const CorpusPrecisionOptions& options);

}  // namespace assay
