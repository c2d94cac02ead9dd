#include "harness/score/run_point.h"

#include <nlohmann/json.hpp>

#include "support/io/byte_source.h"

namespace assay {
namespace {

Estimate estimate_in(const Json& json) {
  return {json.at("value"), json.at("low"), json.at("high")};
}

std::optional<double> number_or_nothing(const Json& json) {
  return json.is_number() ? std::optional(json.get<double>()) : std::nullopt;
}

// A run from before a figure was added lacks it.
FigureValues values_in(const Json& json) {
  const std::string kind = text_in(json, "kind");
  const unsigned scope = json.contains("in_scope_accuracy") ? scoped_task : 0;
  FigureValues values(scope | (kind == "multi"     ? multi_task
                               : kind == "ordinal" ? ordinal_task
                                                   : single_task));
  values.set("accuracy", estimate_in(json.at("accuracy")));
  for (const Figure& figure : figure_table()) {
    const Json& stored = member_of(figure.is_of_counts() ? json : member_of(json, "calibration"),
                                   std::string(figure.name).c_str());
    if (stored.is_number()) values.set(figure.name, {stored, stored, stored});
    if (member_of(stored, "value").is_number()) values.set(figure.name, estimate_in(stored));
  }
  return values;
}

}  // namespace

RunPoint stored_point(const RunSource& source) {
  const Place place{(source.path / metrics_name).string()};
  const Json json = parse_json(read_text(place.file), place);
  try {
    if (json.contains("no_score"))
      return {.source = source, .rows = json.at("n"), .errors = json.at("errors")};
    RunPoint point{.source = source,
                   .rows = json.at("n"),
                   .errors = json.at("errors"),
                   .values = values_in(json),
                   .cost_usd = number_or_nothing(member_of(member_of(json, "usage"), "cost_usd")),
                   .digest = digest_in(member_of(json, "outcomes"))};
    for (const auto& label : json.at("per_class").items()) {
      point.recalls[label.key()] = label.value().at("recall").at("value");
    }
    return point;
  } catch (const Json::exception& fault) {
    throw Error(place, std::string("not a run's figures: ") + fault.what());
  }
}

RunPoint scored_point(const RunSource& source, const LoadOptions& options) {
  const RunSummary summary = summarise(load_run(source, options));
  RunPoint point{.source = source,
                 .rows = summary.figures.rows,
                 .errors = summary.figures.errors,
                 .values = summary.figures.values,
                 .cost_usd = summary.totals.usage.cost_usd,
                 .digest = digest_of(*summary.rows)};
  for (const ClassFigures& label : summary.figures.classes)
    point.recalls[label.label] = label.recall.value;
  return point;
}

}  // namespace assay
