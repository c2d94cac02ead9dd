#pragma once

#include "harness/metrics/estimate.h"
#include "harness/score/summary.h"
#include "support/json/json.h"

namespace assay {

void to_json(Json& json, const Estimate& estimate);
void to_json(Json& json, const FloorFigures& figures);

// With nulls for one that is undefined.
Json optional_estimate(const std::optional<Estimate>& estimate);

// By name: an estimate, or a bare number for a figure that has no interval.
Json figures_json(const FigureValues& values, const std::function<bool(const Figure&)>& wanted);

// "corpus", and "per_label" and "draw" where there are draws.
Json place_in_suite_json(const RunSource& run);

// One of the "runs" that `eval` and `score` print. Write it with `pretty_json`.
Json summary_json(const RunSummary& summary);

// The content of metrics.json: the same, without what run.json has or a move would outdate.
Json stored_metrics_json(const RunSummary& summary);

}  // namespace assay
