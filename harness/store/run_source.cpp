#include "harness/store/run_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/metrics/outcomes.h"

namespace assay {

std::string title_in_suite(const RunSource& run) {
  std::string title = run.corpus.empty() ? run.classifier : run.classifier + " on " + run.corpus;
  if (!run.record || run.record->settings.draw == 0) return title;
  const RunSettings& settings = run.record->settings;
  return fmt::format("{}, {} a label, draw {}", title, settings.per_label, settings.draw);
}

RunSource stored_source(const Path& folder, const RunRecord& record) {
  return {.classifier = record.classifier,
          .path = folder,
          .predictions = folder / predictions_name,
          .record = record,
          .corpus = record.corpus.name,
          .method = record.classifier};
}

RunSource run_in_folder(const Path& folder) {
  RunSource source = stored_source(folder, read_run_record(folder));
  Path& predictions = source.predictions;
  if (const Path packed = Path(predictions) += ".gz";
      !std::filesystem::exists(predictions) && std::filesystem::exists(packed)) {
    predictions = packed;
  }
  source.gate = read_gate_mark(folder);
  return source;
}

RunSource predictions_in_memory(const std::string& name, std::vector<Prediction> rows) {
  const auto is_chance = [](double value) { return value >= 0 && value <= 1; };
  for (std::size_t number = 1; Prediction& row : rows) {
    const Place place{name, number++};
    if (row.label.empty())
      throw Error(place, "the gold label is missing", {"fill it in, or remove the row"});
    if (!is_chance(row.confidence.value_or(0)) ||
        !std::ranges::all_of(row.probabilities, is_chance, &Probabilities::value_type::second)) {
      throw Error(place, "a confidence or probability is not a number from 0 to 1");
    }
    if (row.error) row.predicted = error_column;
    if (row.predicted.empty()) row.predicted = abstain_column;
  }
  return {.classifier = name,
          .path = name,
          .predictions = name,
          .rows = std::make_shared<const std::vector<Prediction>>(std::move(rows))};
}

bool is_run_folder(const Path& path) {
  std::error_code absent;
  return std::filesystem::exists(path / "run.json", absent);
}

}  // namespace assay
