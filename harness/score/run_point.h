#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "harness/score/outcome_digest.h"
#include "harness/score/summary.h"

namespace assay {

// A run as history knows it.
struct RunPoint {
  RunSource source;
  std::size_t rows = 0;
  std::size_t errors = 0;
  FigureValues values;
  std::optional<double> cost_usd;
  std::map<std::string, double> recalls;
  std::optional<OutcomeDigest> digest;

  Estimate accuracy() const { return values.accuracy(); }
  std::optional<Unfit> unfit() const { return unfit_for(Purpose::history, source, {rows, errors}); }
};

// From metrics.json alone.
RunPoint stored_point(const RunSource& source);

// From the predictions.
RunPoint scored_point(const RunSource& source, const LoadOptions& options);

}  // namespace assay
