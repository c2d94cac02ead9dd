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
                   .accuracy = estimate_in(json.at("accuracy")),
                   .macro_f1 = estimate_in(json.at("macro_f1")),
                   .ece = number_or_nothing(member_of(member_of(json, "calibration"), "ece")),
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
                 .accuracy = summary.figures.accuracy,
                 .macro_f1 = summary.figures.macro_f1,
                 .ece = summary.figures.calibration.ece,
                 .cost_usd = summary.totals.usage.cost_usd,
                 .digest = digest_of(*summary.rows)};
  for (const ClassFigures& label : summary.figures.classes)
    point.recalls[label.label] = label.recall.value;
  return point;
}

}  // namespace assay
