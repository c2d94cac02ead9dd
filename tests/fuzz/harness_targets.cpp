#include <cmath>

#include "harness/import/loaded_run.h"
#include "harness/import/prediction_reader.h"
#include "tests/fuzz/targets.h"

namespace assay::fuzz {
namespace {

void check_prediction(const Prediction& row) {
  require(!row.label.empty() && !row.predicted.empty());
  require(is_utf8(row.id) && is_utf8(row.label) && is_utf8(row.predicted));
  require(is_chance(row.confidence.value_or(0)) && std::isfinite(row.seconds.value_or(0)));
  for (const auto& [label, chance] : row.probabilities) require(is_chance(chance));
  require(std::ranges::count(prediction_line(row), '\n') == 1);
}

}  // namespace

// Rows of predictions, or the log of another tool.
void predictions(std::string_view input) {
  const Path path = write_files(input, "predictions.csv").front().path;
  const LoadedRun run = load_run({.predictions = path}, {.file = {.limits = small_limits}});
  reread(run, check_prediction);
  for (const Outcome& row : run.outcomes.rows) {
    require(row.gold < run.outcomes.class_count && row.item < run.outcomes.case_count);
    require(std::max(row.predicted, row.raw) < run.outcomes.labels.size());
    require(row.unit < run.outcomes.unit_count);
  }
}

}  // namespace assay::fuzz
