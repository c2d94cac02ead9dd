#include "harness/suite/long_form.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "harness/import/prediction_reader.h"
#include "support/text/text.h"

namespace assay {
namespace {

using PlaceField = std::string RunSource::*;

// Null for a column that says nothing of a run's place.
PlaceField field_of_column(const std::string& name) {
  static const std::map<std::string, PlaceField> fields{
      {"corpus", &RunSource::corpus},     {"dataset", &RunSource::corpus},
      {"classifier", &RunSource::method}, {"model", &RunSource::method},
      {"model_name", &RunSource::method}, {"system", &RunSource::method},
      {"method", &RunSource::method},     {"seed", &RunSource::seed},
      {"draw", &RunSource::seed}};
  const auto found = fields.find(ascii_lower(name));
  return found == fields.end() ? nullptr : found->second;
}

// A column of that name may also describe the cases, such as by the model that wrote each text.
bool answer_the_same_cases(const LoadedRun& run, const SliceColumn& models) {
  const std::vector<Outcome>& rows = run.outcomes.rows;
  const std::vector<std::uint32_t>& texts = run.totals.text_hashes;
  const bool by_text = run.ids.size() == 0 && texts.size() == rows.size();
  std::unordered_map<std::uint32_t, std::uint32_t> first_model;
  std::size_t again = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::uint32_t model = models.value_of_row[at];
    if (first_model.emplace(by_text ? texts[at] : rows[at].item, model).first->second != model)
      ++again;
  }
  return 4 * again >= rows.size();
}

// Those that the file is to be split by. One with a single value names the run.
std::vector<std::string> read_place_columns(LoadedRun& run) {
  std::vector<std::string> varied;
  bool has_rivals = false;
  for (const SliceColumn& column : run.outcomes.slices) {
    const PlaceField field = field_of_column(column.name);
    if (field == nullptr) continue;
    if (column.values.size() == 1) {
      if ((run.source.*field).empty()) run.source.*field = column.values.front();
      continue;
    }
    varied.push_back(column.name);
    has_rivals = has_rivals || (field == &RunSource::method && answer_the_same_cases(run, column));
  }
  return has_rivals ? varied : std::vector<std::string>();
}

RunSource part_of_file(const RunSource& whole, const std::vector<std::string>& by,
                       const std::vector<std::string>& values, std::vector<Prediction> rows) {
  RunSource part{.classifier = join(values, "/"),
                 .path = whole.path,
                 .predictions = whole.predictions,
                 .rows = std::make_shared<const std::vector<Prediction>>(std::move(rows))};
  for (std::size_t at = 0; at < by.size(); ++at) {
    const PlaceField field = field_of_column(by[at]);
    std::string& name = part.*(field != nullptr ? field : &RunSource::method);
    name += (name.empty() ? "" : "/") + values[at];
  }
  return part;
}

std::vector<RunSource> split_file(const RunSource& whole, PredictionFileOptions options,
                                  const std::vector<std::string>& by) {
  options.in_memory = whole.table;
  std::map<std::vector<std::string>, std::vector<Prediction>> parts;
  read_predictions(whole.predictions, options, [&](const Prediction& row, std::size_t line) {
    std::vector<std::string> values;
    for (const std::string& column : by) {
      const auto found = std::ranges::find_if(row.slices, [&](const auto& slice) {
        return ascii_lower(slice.first) == ascii_lower(column);
      });
      if (found == row.slices.end() && field_of_column(column) != &RunSource::seed) {
        throw Error(Place{whole.predictions.string(), line},
                    fmt::format("the row has no \"{}\", by which the file is split", column),
                    {"fill it in, or name other columns with --by"});
      }
      values.push_back(found == row.slices.end() ? "" : found->second);
    }
    parts[values].push_back(row);
  });
  std::vector<RunSource> sources;
  sources.reserve(parts.size());
  for (auto& [values, rows] : parts)
    sources.push_back(part_of_file(whole, by, values, std::move(rows)));
  return sources;
}

}  // namespace

std::vector<LoadedRun> load_split(const std::vector<RunSource>& sources, const LoadOptions& options,
                                  const std::vector<std::string>& by) {
  const auto is_file = [](const RunSource& source) { return !source.record && !source.rows; };
  std::vector<RunSource> parts;
  for (const RunSource& source : sources) {
    std::ranges::move(
        !by.empty() && is_file(source) ? split_file(source, options.file, by) : std::vector{source},
        std::back_inserter(parts));
  }
  std::vector<LoadedRun> runs;
  for (LoadedRun& run : load_runs(parts, options)) {
    const std::vector<std::string> columns =
        run.source.record ? std::vector<std::string>() : read_place_columns(run);
    if (columns.empty() || !is_file(run.source)) {
      runs.push_back(std::move(run));
      continue;
    }
    PredictionFileOptions again = options.file;
    again.pipe_copy = run.file.pipe_copy;
    std::ranges::move(load_split(split_file(run.source, again, columns), options, {}),
                      std::back_inserter(runs));
  }
  return runs;
}

}  // namespace assay
