#include "harness/compare/bounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/text/text.h"

namespace assay {
namespace {

using FiguresByName = std::map<std::string, std::optional<double>>;

class BoundableValues {
 public:
  explicit BoundableValues(const RunSummary& run) {
    const Figures& figures = run.figures;
    const bool has_confidences =
        figures.calibration.count >= 0.9 * figures.floor.answered * figures.rows;
    for (const Figure& figure : figure_table()) {
      if (!figures.values.suits(figure)) continue;
      const std::string name(figure.name);
      const std::optional<Estimate> value =
          figure.of_confidences && !has_confidences ? std::nullopt : figures.values[name];
      if (figure.is_of_counts()) {
        add_estimate(name, value);
        continue;
      }
      add_within("calibration", name, value ? std::optional(value->value) : std::nullopt);
      if (figure.interval) add_estimate(name, value);
    }
    by_name.insert({{"n", figures.rows},
                    {"cases", figures.cases},
                    {"units", figures.units},
                    {"errors", figures.errors},
                    {"answered", figures.floor.answered},
                    {"pass_rate", std::ranges::min(pass_rates(run.rows->outcomes))},
                    {"error_rate", ratio_or_zero(figures.errors, figures.rows)}});
    add_within("calibration", "n", figures.calibration.count);
    add_within("calibration", "ece_noise", figures.calibration.ece_noise);
    add_within("calibration", "mean_confidence_right", figures.calibration.mean_confidence_right);
    add_within("calibration", "mean_confidence_wrong", figures.calibration.mean_confidence_wrong);
    add_estimate("accuracy_before_floor", figures.floor.accuracy_before);
    add_totals(run.totals);
    for (const PerturbationFigures& each : run.perturbations) {
      for (const std::string& start : {each.name, "perturbations." + each.name}) {
        add_estimate(start + ".changed", each.changed);
        add_estimate(start + ".accuracy", each.accuracy);
        add_estimate(start + ".difference", each.difference);
        by_name.emplace(start + ".errors", each.errors);
      }
    }
    for (const ClassFigures& each : figures.classes) add_class(each);
    for (const SliceFigures& each : figures.slices) {
      const std::string slice = fmt::format("slices.{}.{}.", each.slice, each.value);
      add_estimate(slice + "accuracy", each.accuracy);
      by_name.emplace(slice + "n", each.rows);
      if (each.leading)
        add_estimate(slice + std::string(figures.values.leader().name), each.leading);
    }
  }

  FiguresByName by_name;

 private:
  void add_estimate(const std::string& name, const std::optional<Estimate>& value) {
    for (const auto& [ending, end] :
         {std::pair("", &Estimate::value), {".low", &Estimate::low}, {".high", &Estimate::high}}) {
      by_name.emplace(name + ending, value ? std::optional((*value).*end) : std::nullopt);
    }
  }

  // Under its key in the run's JSON, and under the last word of that.
  void add_within(const std::string& part, const std::string& name, std::optional<double> value) {
    by_name.insert({{part + "." + name, value}, {name, value}});
  }

  void add_class(const ClassFigures& each) {
    by_name.emplace("per_class." + each.label + ".support", each.support);
    for (const auto& [name, value] :
         {std::pair("precision", each.precision), {"recall", each.recall}, {"f1", each.f1}}) {
      for (const char* form : {"{0}:{1}", "{0}.{1}", "{1}.{0}", "per_class.{1}.{0}"}) {
        add_estimate(fmt::format(fmt::runtime(form), name, each.label), value);
      }
    }
  }

  void add_totals(const Totals& totals) {
    const Usage& usage = totals.usage;
    const std::optional<Latency>& latency = totals.latency;
    const FiguresByName of_usage{
        {"requests", usage.requests},
        {"cached_replies", usage.cached_replies},
        {"repairs", usage.repairs},
        {"input_tokens", usage.input_tokens},
        {"output_tokens", usage.output_tokens},
        {"cost_usd", usage.cost_usd},
        {"full_cost_usd", usage.full_cost_usd},
        {"cache_age_seconds", usage.cache_age_seconds.value_or(0)},
        {"shortened", totals.shortened},
        {"latency_median_seconds", latency ? std::optional(latency->median) : std::nullopt},
        {"latency_p95_seconds", latency ? std::optional(latency->p95) : std::nullopt}};
    for (const auto& [name, value] : of_usage) add_within("usage", name, value);
    const CitationTotals& quotes = totals.citations;
    const FiguresByName of_citations{{"offered", quotes.offered},
                                     {"dropped", quotes.dropped},
                                     {"with_evidence", quotes.with_evidence},
                                     {"evidence_hits", quotes.evidence_hits},
                                     {"evidence_hit_rate", quotes.evidence_hit_rate()}};
    for (const auto& [name, value] : of_citations) add_within("citations", name, value);
    for (const auto& [kind, count] : totals.errors_by_kind)
      by_name.emplace("errors_by_kind." + kind, count);
    for (const auto& [kind, count] : totals.repairs_by_kind)
      by_name.emplace("repairs_by_kind." + kind, count);
    // What the run would cost: a bound on what it did cost would pass whenever the cache is warm.
    by_name.insert({{"cost", usage.full_cost_usd}, {"dropped_citations", quotes.dropped}});
  }
};

}  // namespace

std::vector<double> pass_rates(const Outcomes& outcomes) {
  std::vector<double> rates(outcomes.case_count);
  std::vector<double> repeats(outcomes.case_count);
  for (const Outcome& row : outcomes.rows) {
    rates[row.item] += row.right() ? 1 : 0;
    ++repeats[row.item];
  }
  std::ranges::transform(rates, repeats, rates.begin(), std::divides());
  return rates;
}

Bound parse_bound(const std::string& text, bool is_minimum) {
  const std::size_t equals = text.rfind('=');
  const auto limit =
      equals == std::string::npos ? std::nullopt : parse_number(text.substr(equals + 1));
  if (!limit) throw Error(fmt::format("takes FIGURE=X, such as accuracy=0.9, not \"{}\"", text));
  const std::string name(trim(text.substr(0, equals)));
  const std::string start = name.substr(0, name.find_first_of(".:"));
  const Figure* figure = find_figure(start);
  const bool is_share = figure != nullptr
                            ? !figure->exceeds_one
                            : start == "precision" || start == "recall" || start == "f1" ||
                                  start.ends_with("_rate") || name.find(".changed") != name.npos ||
                                  name.find(".accuracy") != name.npos;
  if (is_share && *limit > 1) {
    throw Error(fmt::format("{} is at most 1, so write {}% as {}", name, *limit, *limit / 100));
  }
  return {name, *limit, is_minimum};
}

double figure_of(const RunSummary& run, const std::string& figure) {
  const FiguresByName figures = BoundableValues(run).by_name;
  const auto found = figures.find(figure);
  if (found == figures.end()) {
    std::vector<std::string> names;
    for (const auto& entry : figures) names.push_back(entry.first);
    const std::string nearest = suggest(figure, names);
    throw Error(
        fmt::format("{} has no figure \"{}\"", run.source.classifier, figure),
        {nearest.starts_with("did") && figure.size() > 2
             ? nearest
             : "such as accuracy, macro_f1, recall:LABEL, ece, errors, dropped_citations or cost"});
  }
  if (!found->second) {
    throw Error(
        fmt::format("the {} of {} is not known, so its bound cannot be judged", figure,
                    run.source.classifier),
        {"calibration needs confidences for nine answers in ten, and a cost needs a price"});
  }
  return *found->second;
}

}  // namespace assay
