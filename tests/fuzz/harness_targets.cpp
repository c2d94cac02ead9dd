#include <cmath>

#include "harness/import/outcome_builder.h"
#include "harness/import/plain_run.h"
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

Outcomes read_generally(const Path& path) {
  OutcomeBuilder builder(path.string(), small_limits, ignore_notice);
  TotalsBuilder totals;
  read_predictions(path, {.limits = small_limits}, [&](const Prediction& row, std::size_t line) {
    check_prediction(row);
    builder.add(row, line);
    totals.add(row);
  });
  totals.finish();
  Outcomes outcomes = builder.take_outcomes();
  for (const Outcome& row : outcomes.rows) {
    require(row.gold < outcomes.class_count && row.item < outcomes.case_count);
    require(std::max(row.predicted, row.raw) < outcomes.labels.size());
    require(row.unit < outcomes.unit_count);
  }
  return outcomes;
}

bool is_same_outcome(const Outcome& a, const Outcome& b) {
  return a.gold == b.gold && a.predicted == b.predicted && a.raw == b.raw && a.item == b.item &&
         (a.has_confidence() ? a.confidence == b.confidence : !b.has_confidence());
}

}  // namespace

// Rows of predictions, or the log of another tool. What the quick reader of plain rows takes, the
// general one reads alike.
void predictions(std::string_view input) {
  const InputFile file = write_files(input, "predictions.csv").front();
  const std::optional<LoadedRun> plain =
      load_plain_run({.predictions = file.path}, {.file = {.limits = small_limits}},
                     {.piece_bytes = 30 + file.content.size() / 3});
  Outcomes general;
  try {
    general = read_generally(file.path);
  } catch (const Error&) {
    require(!plain);
    throw;
  }
  if (!plain) return;
  require(plain->outcomes.labels == general.labels && general.slices.empty());
  require(std::ranges::equal(plain->outcomes.rows, general.rows, is_same_outcome));
}

}  // namespace assay::fuzz
