#include "harness/score/summary_json.h"

#include <array>

#include "corpus/label_sets.h"
#include "harness/score/outcome_digest.h"
#include "support/json/json_optional.h"

namespace assay {
namespace {

Json classes_json(const std::vector<ClassFigures>& classes, bool are_in_sets) {
  Json::object_t by_label;
  for (const ClassFigures& figures : classes) {
    by_label.emplace_back(figures.label, Json{{"precision", figures.precision},
                                              {"recall", figures.recall},
                                              {"f1", figures.f1},
                                              {"support", figures.support}});
    Json& entry = by_label.back().second;
    if (are_in_sets)
      entry.update({{"found", figures.found},
                    {"missed", figures.support - figures.found},
                    {"false_positives", figures.given - figures.found}});
    if (const std::optional<LabelChances>& chances = figures.chances) {
      const LabelChances::Bin all = chances->total();
      entry["calibration"] = {{"ece", chances->ece()},
                              {"brier", chances->brier()},
                              {"mean_probability", all.chances / all.weight},
                              {"share", all.present / all.weight}};
    }
  }
  return by_label;
}

// Rows are written as text: at ten thousand labels, a tree of the cells would take gigabytes.
Json confusion_json(const Figures& figures) {
  Json rows = Json::array();
  auto cell = figures.confusion.begin();
  for (LabelId gold = 0; gold < figures.labels.size(); ++gold) {
    std::string row = "[";
    for (LabelId predicted = 0; predicted < figures.labels.size(); ++predicted) {
      if (predicted > 0) row += ',';
      if (cell != figures.confusion.end() && cell->gold == gold && cell->predicted == predicted) {
        row += std::to_string((cell++)->count);
      } else {
        row += '0';
      }
    }
    rows.push_back(verbatim_json(row + "]"));
  }
  Json confusion{{"labels", figures.labels}};
  confusion["counts"] = std::move(rows);
  return confusion;
}

Json substitutions_json(const Figures& figures) {
  const auto name = [&](LabelId label) {
    return label + 1 < figures.labels.size() ? Json(figures.labels[label]) : Json();
  };
  Json list = Json::array();
  for (const ConfusionCell& cell : figures.confusion)
    list.push_back(
        {{"missed", name(cell.gold)}, {"given", name(cell.predicted)}, {"count", cell.count}});
  return list;
}

Json bins_json(std::span<const CalibrationBin> filled) {
  Json bins = Json::array();
  for (const CalibrationBin& bin : filled) {
    bins.push_back({{"low", bin.low},
                    {"high", bin.high},
                    {"count", bin.count},
                    {"mean_confidence", bin.mean_confidence},
                    {"accuracy", bin.accuracy}});
  }
  return bins;
}

Json calibration_json(const Figures& figures) {
  constexpr std::array verdicts{"no_evidence", "overconfident", "underconfident", "mixed"};
  const Calibration& calibration = figures.calibration;
  Json json{{"n", calibration.count}};
  json.update(figures_json(figures.values, std::not_fn(&Figure::is_of_counts)));
  json.update({{"ece_noise", calibration.ece_noise},
               {"mean_confidence_right", calibration.mean_confidence_right},
               {"mean_confidence_wrong", calibration.mean_confidence_wrong},
               {"verdict", calibration.count > 0
                               ? Json(verdicts.at(static_cast<std::size_t>(calibration.verdict)))
                               : Json()},
               {"overconfidence",
                optional_estimate(calibration.count > 0 ? std::optional(calibration.overconfidence)
                                                        : std::nullopt)},
               {"bins", bins_json(calibration.bins)},
               {"wide_bins", bins_json(calibration.wide_bins)}});
  for (const Figure& figure : figure_table()) {
    if (figure.interval && figures.values.suits(figure))
      json["intervals"][figure.name] = optional_estimate(figures.values[figure.name]);
  }
  return json;
}

Json citations_json(const CitationTotals& citations) {
  return {{"offered", citations.offered},
          {"dropped", citations.dropped},
          {"with_evidence", citations.with_evidence},
          {"evidence_hits", citations.evidence_hits},
          {"evidence_hit_rate", citations.evidence_hit_rate()}};
}

Json usage_json(const Totals& totals) {
  Json usage = totals.usage;
  usage["shortened"] = totals.shortened;
  usage["latency_median_seconds"] = totals.latency ? Json(totals.latency->median) : Json();
  usage["latency_p95_seconds"] = totals.latency ? Json(totals.latency->p95) : Json();
  return usage;
}

Json slices_json(const std::vector<SliceFigures>& slices, const Figure& leader) {
  Json by_slice = Json::object();
  for (const SliceFigures& slice : slices) {
    by_slice[slice.slice][slice.value] = {{"n", slice.rows}, {"accuracy", slice.accuracy}};
    if (slice.leading) by_slice[slice.slice][slice.value][leader.name] = *slice.leading;
  }
  return by_slice;
}

Json mistakes_json(const std::vector<Mistake>& mistakes) {
  Json list = Json::array();
  for (const Mistake& mistake : mistakes) {
    list.push_back({{"id", mistake.id},
                    {"label", label_json(mistake.label)},
                    {"predicted", label_json(mistake.predicted)},
                    {"confidence", mistake.confidence}});
  }
  return list;
}

Json point_json(const CurvePoint& point) {
  return {{"threshold", point.threshold},
          {"precision", point.precision},
          {"recall", point.recall},
          {"false_positive_rate", point.false_positive_rate}};
}

Json curves_json(const Curves& curves) {
  Json json{{"positive", curves.positive},
            {"n", curves.rows},
            {"roc_auc", curves.roc_auc},
            {"average_precision", curves.average_precision},
            {"best_threshold", point_json(curves.best)}};
  json["best_threshold"]["f1"] = curves.best.f1();
  for (const CurvePoint& point : curves.points) json["points"].push_back(point_json(point));
  return json;
}

Json floor_json(const CoveragePoint& point) {
  return {{"floor", point.floor},
          {"covered", point.covered},
          {"coverage", point.coverage},
          {"accuracy", point.accuracy}};
}

Json coverage_json(const Coverage& coverage) {
  Json json{{"levels", Json::array()}, {"points", Json::array()}};
  for (const FloorFigures& level : coverage.levels) json["levels"].push_back(level);
  for (const CoveragePoint& point : coverage.points) json["points"].push_back(floor_json(point));
  return json;
}

Json floor_choice_json(const FloorChoice& choice) {
  const auto chosen_json = [](const std::optional<ChosenFloor>& chosen) {
    return Json{{"floor", chosen ? Json(chosen->held_out.floor) : Json()},
                {"chosen_on", chosen ? floor_json(chosen->chosen_on) : Json()},
                {"held_out", chosen ? Json(chosen->held_out) : Json()}};
  };
  Json json{{"target", choice.target},
            {"reached", choice.cautious.has_value()},
            {"n_chosen_on", choice.choosing_rows},
            {"n_held_out", choice.held_out_rows}};
  json.update(chosen_json(choice.cautious));
  json["with_margin"] = chosen_json(choice.cautious);
  json["without_margin"] = chosen_json(choice.lowest);
  json["best"] = choice.best ? floor_json(*choice.best) : Json();
  return json;
}

Json conformal_json(const ConformalSets& sets) {
  return {{"target", sets.target},
          {"threshold", sets.threshold},
          {"n_chosen_on", sets.choosing_rows},
          {"n_held_out", sets.held_out_rows},
          {"coverage", sets.coverage},
          {"mean_size", sets.mean_size()},
          {"sizes", sets.sizes}};
}

Json recalibration_json(const Recalibration& result) {
  const auto scores_json = [](const CalibrationScores& scores) {
    return Json{{"ece", scores.ece}, {"brier", scores.brier}, {"log_loss", scores.log_loss}};
  };
  Json json{{"n", result.rows},
            {"folds", result.folds},
            {"of", result.of_probabilities ? "probabilities" : "confidence"},
            {"stated", scores_json(result.stated)},
            {"temperature", scores_json(result.by_temperature)},
            {"isotonic", scores_json(result.by_isotonic)}};
  json["temperature"]["value"] = result.temperature;
  return json;
}

void add_figures(const RunSummary& summary, Json& json) {
  const Figures& figures = summary.figures;
  if (summary.no_score) json["no_score"] = summary.no_score->reason;
  const TaskKind kind = summary.rows ? summary.rows->outcomes.scheme().kind : TaskKind::single;
  if (kind != TaskKind::single) json["kind"] = name_of_kind(kind);
  json["n"] = figures.rows;
  json["cases"] = figures.cases;
  json["units"] = figures.units;
  if (figures.effective_size) json["effective_size"] = *figures.effective_size;
  if (summary.totals.unlabelled > 0) json["unlabelled"] = summary.totals.unlabelled;
  json["errors"] = figures.errors;
  json["errors_by_kind"] = summary.totals.errors_by_kind;
  json["repairs_by_kind"] = summary.totals.repairs_by_kind;
  json.update(
      figures_json(summary.no_score ? FigureValues(figures.values.traits()) : figures.values,
                   &Figure::is_of_counts));
  const bool is_score = !summary.no_score && figures.rows > 0;
  json["answered"] = figures.floor.answered;
  json["floored"] = figures.floor.floored;
  json["accuracy_before_floor"] =
      optional_estimate(is_score ? std::optional(figures.floor.accuracy_before) : std::nullopt);
  json["majority"] = {{"label", label_json(figures.majority.label)},
                      {"share", figures.majority.share}};
  json["calibration"] = calibration_json(figures);
  json["citations"] = citations_json(summary.totals.citations);
  json["usage"] = usage_json(summary.totals);
  json["slices"] = slices_json(figures.slices, figures.values.leader());
  json["confident_mistakes"] = mistakes_json(summary.totals.confident_mistakes);
  json["warnings"] = figures.all_warnings();
  json["coverage"] = coverage_json(summary.figures.coverage);
  if (summary.floor_choice) json["threshold"] = floor_choice_json(*summary.floor_choice);
  if (summary.conformal) json["conformal"] = conformal_json(*summary.conformal);
  if (summary.recalibration) json["recalibration"] = recalibration_json(*summary.recalibration);
  if (summary.curves) json["curves"] = curves_json(*summary.curves);
  for (const PerturbationFigures& each : summary.perturbations)
    json["perturbations"][each.name] = {{"changed", each.changed},
                                        {"accuracy", each.accuracy},
                                        {"difference", each.difference},
                                        {"errors", each.errors}};
  for (const LearningPoint& point : summary.learning_curve) {
    Json entry{{"training_cases", point.training_cases}};
    entry.update(figures_json(point.values, main_figures(point.values)));
    json["learning_curve"].push_back(entry);
  }
  json["per_class"] = classes_json(figures.classes, figures.are_of_sets());
  json["confusion"] = figures.are_of_sets() ? Json() : confusion_json(figures);
  if (figures.are_of_sets()) json["substitutions"] = substitutions_json(figures);
}

}  // namespace

void to_json(Json& json, const FloorFigures& figures) {
  json = {{"floor", figures.floor},
          {"covered", figures.covered},
          {"coverage", figures.coverage},
          {"accuracy", optional_estimate(figures.covered > 0 ? std::optional(figures.accuracy)
                                                             : std::nullopt)}};
}

void to_json(Json& json, const Estimate& estimate) {
  json = {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Json optional_estimate(const std::optional<Estimate>& estimate) {
  if (estimate) return *estimate;
  return {{"value", nullptr}, {"low", nullptr}, {"high", nullptr}};
}

Json figures_json(const FigureValues& values, const std::function<bool(const Figure&)>& wanted) {
  Json json = Json::object();
  for (const Figure& figure : figure_table()) {
    // The keys of a single-label task are always there, so that a script need not ask.
    if (!wanted(figure) || (figure.kinds & (values.traits() | single_task)) == 0) continue;
    const std::optional<Estimate> value = values[figure.name];
    json[figure.name] = figure.is_of_counts() ? optional_estimate(value)
                        : value               ? Json(value->value)
                                              : Json();
  }
  return json;
}

Json place_in_suite_json(const RunSource& run) {
  Json json{{"corpus", run.corpus.empty() ? Json() : Json(run.corpus)}};
  if (run.record && run.record->settings.draw > 0) {
    const RunSettings& settings = run.record->settings;
    json.update({{"per_label", settings.per_label}, {"draw", settings.draw}});
  }
  return json;
}

Json summary_json(const RunSummary& summary) {
  const std::optional<RunRecord>& record = summary.source.record;
  Json json{{"classifier", summary.source.classifier},
            {"path", summary.source.path.string()},
            {"run", record ? run_record_json(*record) : Json()}};
  json.update(place_in_suite_json(summary.source));
  json["tied_with_best"] = summary.tied_with_best;
  json["expected_accuracy"] = summary.expected_accuracy;
  add_figures(summary, json);
  return json;
}

Json stored_metrics_json(const RunSummary& summary) {
  Json json{{"format", run_format}, {"classifier", summary.source.classifier}};
  add_figures(summary, json);
  if (summary.rows) json["outcomes"] = digest_of(*summary.rows);
  return json;
}

}  // namespace assay
