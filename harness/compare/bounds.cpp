#include "harness/compare/bounds.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>

#include "harness/score/summary_json.h"
#include "support/text/text.h"

namespace assay {
namespace {

using FiguresByName = std::map<std::string, std::optional<double>>;

void flatten(const Json& value, const std::string& name, FiguresByName& figures) {
  if (value.is_number()) figures[name] = value.get<double>();
  if (value.is_null()) figures[name] = std::nullopt;
  if (!value.is_object()) return;
  for (const auto& [key, member] : value.items()) {
    flatten(member, key == "value" ? name : name.empty() ? key : name + "." + key, figures);
  }
}

FiguresByName figures_by_name(const RunSummary& run) {
  const Json json = stored_metrics_json(run);
  FiguresByName figures;
  for (const char* part : {"calibration", "usage", "curves"}) {
    if (json.contains(part)) flatten(json[part], "", figures);
  }
  flatten(json, "", figures);
  for (const ClassFigures& each : run.figures.classes) {
    for (const char* figure : {"precision", "recall", "f1"}) {
      const std::optional<double> value =
          figures[fmt::format("per_class.{}.{}", each.label, figure)];
      for (const char* form : {"{0}:{1}", "{0}.{1}", "{1}.{0}"}) {
        figures.emplace(fmt::format(fmt::runtime(form), figure, each.label), value);
      }
    }
  }
  // What the run would cost: a bound on what it did cost would pass whenever the cache is warm.
  figures["cost"] = run.totals.usage.full_cost_usd;
  figures["dropped_citations"] = figures["dropped"] = figures["citations.dropped"];
  figures["error_rate"] = ratio_or_zero(run.figures.errors, run.figures.rows);
  return figures;
}

}  // namespace

Bound parse_bound(const std::string& text, bool is_minimum) {
  const std::size_t equals = text.rfind('=');
  const auto limit =
      equals == std::string::npos ? std::nullopt : parse_number(text.substr(equals + 1));
  if (!limit) throw Error(fmt::format("takes FIGURE=X, such as accuracy=0.9, not \"{}\"", text));
  return {std::string(trim(text.substr(0, equals))), *limit, is_minimum};
}

double figure_of(const RunSummary& run, const std::string& figure) {
  const FiguresByName figures = figures_by_name(run);
  const auto found = figures.find(figure);
  if (found == figures.end()) {
    std::vector<std::string> names;
    for (const auto& entry : figures) names.push_back(entry.first);
    const std::string nearest = suggest(figure, names);
    throw Error(
        fmt::format("{} has no figure \"{}\"", run.source.classifier, figure),
        {nearest.starts_with("did")
             ? nearest
             : "such as accuracy, macro_f1, recall:LABEL, ece, errors, dropped_citations or cost"});
  }
  if (!found->second) {
    throw Error(fmt::format("the {} of {} is not known, so its bound cannot be judged", figure,
                            run.source.classifier),
                {"calibration needs confidences, and a cost needs a price"});
  }
  return *found->second;
}

}  // namespace assay
