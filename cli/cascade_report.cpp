#include "cli/cascade_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "harness/report/comparison_report.h"
#include "harness/report/numbers.h"
#include "harness/score/summary_json.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

constexpr double cases_priced = 1000;

std::string cost_text(double cost, const CascadeStudy& study) {
  return study.in_dollars ? dollars(cost * cases_priced) : fmt::format("{:.1f}%", 100 * cost);
}

TableColumn cost_column(const CascadeStudy& study) {
  return {study.in_dollars ? "per 1,000" : "passed on"};
}

// "1 ≥ 0.8, else 2".
std::string route_of(const CascadePoint& point) {
  if (point.stages.size() == 1) return fmt::format("{} alone", point.stages.front().run + 1);
  std::vector<std::string> parts;
  for (const CascadeStage& stage : point.stages) {
    parts.push_back(&stage == &point.stages.back()
                        ? fmt::format("else {}", stage.run + 1)
                        : fmt::format("{} if ≥ {}", stage.run + 1, stage.threshold));
  }
  return join(parts, ", ");
}

void render_runs(const CascadeStudy& study, Page& page) {
  Table table{{{"run"}, name_column("alone"), {"accuracy"}}};
  if (study.in_dollars) table.columns.push_back(cost_column(study));
  for (std::size_t run = 0; run < study.runs.size(); ++run) {
    const CascadePoint& alone = study.frontier.alone[run];
    table.rows.push_back(
        {std::to_string(run + 1), study.runs[run].classifier, percent(alone.accuracy)});
    if (study.in_dollars) table.rows.back().emplace_back(cost_text(alone.cost, study));
  }
  page.gap();
  page.table(table);
}

void render_frontier(const CascadeStudy& study, Page& page) {
  Table table{{prose_column("ask"),
               cost_column(study),
               {"accuracy"},
               {"held out"},
               {fmt::format("points against {}", study.frontier.best_alone + 1)}}};
  for (const CascadePoint& point : study.frontier.points) {
    table.rows.push_back({route_of(point), cost_text(point.cost, study),
                          percent(point.accuracy.value), percent(point.held_out_accuracy),
                          difference_text(point.held_out_gain)});
  }
  page.titled_table("The most accurate at each cost", table);
  page.paragraph("Held out: chosen on four fifths of the cases and scored on the rest, in turn.",
                 Tone::faint, 2);
  if (!study.in_dollars) {
    page.paragraph("With no prices (see --costs), the cost is how often a run after 1 is asked.",
                   Tone::faint, 2);
  }
}

void render_recommended(const CascadeStudy& study, Page& page) {
  const CascadePoint& point = study.frontier.recommended;
  const std::size_t best = study.frontier.best_alone;
  page.heading(fmt::format("Recommended: the cheapest within {:.1f} points of the most accurate",
                           100 * study.tolerance));
  for (std::size_t at = 0; at < point.stages.size(); ++at) {
    const std::string& name = study.runs[point.stages[at].run].classifier;
    const double threshold = point.stages[at].threshold;
    std::string text = fmt::format("{} answers {}", name, percent(point.answered[at]));
    if (point.stages.size() == 1) {
      text = fmt::format("{} alone: no cascade is worth its cost here", name);
    } else if (at + 1 == point.stages.size()) {
      text += ", the rest";
    } else {
      text += threshold > 0 ? fmt::format(", at confidence {} or more", threshold)
                            : ", unless it abstains or fails";
    }
    page.paragraph(text + ".", Tone::strong, 2);
  }
  page.paragraph(fmt::format("Accuracy {} on these cases; held out, {}.",
                             percent(point.accuracy.value), percent(point.held_out_accuracy)),
                 Tone::plain, 2);
  page.paragraph(fmt::format("Against {} alone: {} points, held out.", study.runs[best].classifier,
                             difference_text(point.held_out_gain)),
                 Tone::plain, 2);
  if (study.in_dollars) {
    page.paragraph(fmt::format("{} per 1,000 cases, against {}.", cost_text(point.cost, study),
                               cost_text(study.frontier.alone[best].cost, study)),
                   Tone::plain, 2);
  }
}

Json cascade_point_json(const CascadePoint& point, const CascadeStudy& study) {
  Json stages = Json::array();
  double passed_on = 0;
  for (std::size_t at = 0; at < point.stages.size(); ++at) {
    const CascadeStage& stage = point.stages[at];
    if (stage.run > 0) passed_on += point.answered[at];
    stages.push_back({{"classifier", study.runs[stage.run].classifier},
                      {"threshold", at + 1 < point.stages.size() ? Json(stage.threshold) : Json()},
                      {"answered", point.answered[at]}});
  }
  return {{"stages", stages},
          {"accuracy", point.accuracy},
          {"cost", point.cost},
          {"passed_on", passed_on},
          {"held_out",
           {{"accuracy", point.held_out_accuracy},
            {"cost", point.held_out_cost},
            {"gain", point.held_out_gain}}}};
}

}  // namespace

void render(const CascadeReport& report, Page& page) {
  const CascadeStudy& study = report.study;
  page.paragraph(fmt::format("{} on {}, from their stored answers",
                             counted(study.runs.size(), "run"), counted(study.cases, "case")),
                 Tone::strong);
  render_runs(study, page);
  render_frontier(study, page);
  render_recommended(study, page);
  page.heading(
      fmt::format("Add this to the end of assay.toml, and run it with -c {}", report.entry.name));
  for (const std::string_view line : split(trim(report.entry.toml), '\n')) {
    page.verbatim(fmt::format("  {}", line));
  }
  if (!report.entry.to_do.empty()) page.gap();
  for (const std::string& task : report.entry.to_do) page.paragraph(task + ".", Tone::faint, 2);
}

void to_json(Json& json, const CascadeReport& report) {
  const CascadeStudy& study = report.study;
  const Frontier& frontier = study.frontier;
  json["n"] = study.rows;
  json["cases"] = study.cases;
  json["cost_unit"] = study.in_dollars ? "usd_per_case" : "passed_on";
  for (std::size_t run = 0; run < study.runs.size(); ++run) {
    json["runs"].push_back({{"classifier", study.runs[run].classifier},
                            {"path", study.runs[run].path.string()},
                            {"accuracy", frontier.alone[run].accuracy},
                            {"cost", frontier.alone[run].cost}});
  }
  json["best_alone"] = study.runs[frontier.best_alone].classifier;
  for (const CascadePoint& point : frontier.points) {
    json["frontier"].push_back(cascade_point_json(point, study));
  }
  json["recommended"] = cascade_point_json(frontier.recommended, study);
  json["config"] = {
      {"name", report.entry.name}, {"toml", report.entry.toml}, {"to_do", report.entry.to_do}};
}

}  // namespace assay::cli
