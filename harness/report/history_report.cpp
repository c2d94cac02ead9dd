#include "harness/report/history_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/report/history_chart.h"
#include "harness/report/numbers.h"
#include "harness/report/run_tables.h"
#include "harness/score/summary_json.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::optional<Commit> commit_of(const RunPoint& point) {
  return point.source.record ? point.source.record->commit : std::nullopt;
}

std::string short_commit(const RunPoint& point) {
  const std::optional<Commit> commit = commit_of(point);
  return commit ? commit->sha.substr(0, 12) + (commit->dirty ? "+" : "") : "-";
}

std::string minute_of(const RunPoint& point) {
  std::string time = point.source.record ? point.source.record->time.substr(0, 16) : "-";
  std::ranges::replace(time, 'T', ' ');
  return time;
}

std::string name_of(const Timeline& timeline, std::size_t at) {
  const std::optional<Commit> commit = commit_of(timeline.points[at]);
  if (!commit) return fmt::format("run {}", at + 1);
  return fmt::format("commit {} (run {}{})", commit->sha.substr(0, 12), at + 1,
                     commit->dirty ? ", with uncommitted changes" : "");
}

std::string changed_at(const Timeline& timeline, std::size_t at) {
  std::vector<std::string> names;
  for (const Change& change : timeline.changes[at]) names.push_back(change.what);
  return join(names, ", ");
}

Table runs_table(const Timeline& timeline, const HistoryReport& report) {
  const FigureValues& newest = timeline.points.back().values;
  const Figure& leader = newest.leader();
  const auto is_listed = [&](const Figure& figure) {
    return &figure != &leader && newest.suits(figure) &&
           (main_figures(newest)(figure) || std::ranges::count(report.figures, figure.name) > 0);
  };
  const std::size_t last = report.last;
  const std::size_t count = timeline.points.size();
  std::set<std::size_t> shown{timeline.reference};
  for (std::size_t at = count - std::min(last, count); at < count; ++at) shown.insert(at);
  for (const Drop& drop : timeline.drops) shown.insert({drop.from, drop.began - 1, drop.began});
  Table table{{{"run"}, {"time (UTC)"}, {"commit"}, {std::string(leader.title)}}};
  add_figure_columns(table, is_listed);
  table.columns.push_back(prose_column("changed"));
  std::size_t next = 0;
  for (const std::size_t at : shown) {
    if (at > next) table.rows.emplace_back(table.columns.size(), "").front() = {"…", Tone::faint};
    next = at + 1;
    const RunPoint& point = timeline.points[at];
    const bool drop = std::ranges::find(timeline.drops, at, &Drop::began) != timeline.drops.end();
    table.rows.push_back({(drop ? "▼ " : "") + std::to_string(at + 1),
                          minute_of(point),
                          short_commit(point),
                          {figure_text(leader, point.values), drop ? Tone::bad : Tone::plain}});
    add_figure_cells(table.rows.back(), point.values, is_listed);
    table.rows.back().emplace_back(changed_at(timeline, at));
  }
  return table;
}

std::string describe(const Timeline& timeline, const Drop& drop) {
  const Figure& figure =
      drop.label.empty() ? timeline.points[drop.to].values.leader() : leading_figure(single_task);
  const std::string fall = fmt::format(
      "{} {} from {} in run {} to {} in run {} (p = {:.2g})",
      drop.label.empty() ? std::string(figure.title) : "the recall of " + drop.label,
      figure.better == Direction::higher ? "fell" : "rose",
      figure_text(figure, level_of(timeline.points[drop.from], drop.label)), drop.from + 1,
      figure_text(figure, level_of(timeline.points[drop.to], drop.label)), drop.to + 1,
      drop.p_value);
  if (drop.gradual) {
    return fmt::format("A slow slide, which no single step shows, began about {}: {}.",
                       name_of(timeline, drop.began), fall);
  }
  const std::string changed = changed_at(timeline, drop.began);
  return fmt::format("A drop began at {}: {}.{}", name_of(timeline, drop.began), fall,
                     changed.empty() ? "" : " Changed there: " + changed + ".");
}

const char* describe_reference_point(const Timeline& timeline) {
  if (timeline.pinned) return "the pinned one";
  const std::optional<GateMark>& mark = timeline.points[timeline.reference].source.gate;
  return mark && mark->verdict == GateMark::Verdict::accepted ? "the one last accepted"
                                                              : "the oldest on these cases";
}

void render_findings(const Timeline& timeline, Page& page) {
  for (const Drop& drop : timeline.earlier_drops) {
    page.paragraph("On other cases than the newest run's: " + describe(timeline, drop));
  }
  for (const Drop& drop : timeline.drops) {
    const std::string fate = drop.standing ? "It still stands."
                             : drop.recovered
                                 ? "It was undone at " + name_of(timeline, *drop.recovered) + "."
                                 : "The newest run no longer shows it.";
    page.paragraph(describe(timeline, drop) + " " + fate, drop.standing ? Tone::bad : Tone::plain);
    if (drop.standing) page.verbatim("  " + timeline.points[drop.began].source.path.string());
  }
  if (timeline.has_standing_drop()) return;
  const Figure& leader = timeline.points.back().values.leader();
  if (!timeline.could_miss) {
    page.paragraph(fmt::format("Nothing to test yet: the newest run is {}.",
                               describe_reference_point(timeline)));
  } else {
    page.paragraph(fmt::format("No standing {} in {} or recall against run {}, {}. One of up to "
                               "about {} could be missed.",
                               leader.better == Direction::higher ? "drop" : "loss", leader.title,
                               timeline.reference + 1, describe_reference_point(timeline),
                               leader.describe_gap(*timeline.could_miss)),
                   Tone::good);
  }
}

Json place_json(const RunPoint& point) {
  const std::optional<Commit> commit = commit_of(point);
  return {{"path", point.source.path.string()},
          {"time", point.source.record ? Json(point.source.record->time) : Json()},
          {"commit", commit ? Json(commit->sha) : Json()},
          {"dirty", commit && commit->dirty}};
}

Json point_json(const RunPoint& point, const std::vector<Change>& changes) {
  Json json = place_json(point);
  json["n"] = point.rows;
  json["errors"] = point.errors;
  json.update(figures_json(point.values, [](const Figure&) { return true; }));
  json["cost_usd"] = point.cost_usd;
  json["changes"] = Json::array();
  for (const Change& change : changes) {
    json["changes"].push_back(
        {{"what", change.what}, {"before", change.before}, {"after", change.after}});
  }
  return json;
}

Json drops_json(const std::vector<RunPoint>& points, const std::vector<Drop>& drops) {
  Json list = Json::array();
  for (const Drop& drop : drops) {
    list.push_back({{"kind", drop.gradual ? "slide" : "step"},
                    {"label", drop.label.empty() ? Json() : Json(drop.label)},
                    {"standing", drop.standing},
                    {"before", level_of(points[drop.from], drop.label)},
                    {"after", level_of(points[drop.to], drop.label)},
                    {"p_value", drop.p_value},
                    {"began", place_json(points[drop.began])},
                    {"against", place_json(points[drop.from])},
                    {"recovered", drop.recovered ? place_json(points[*drop.recovered]) : Json()}});
  }
  return list;
}

void render_suite_history(const History& history, Page& page) {
  Table table{{name_column("line"), {"runs"}, {"reference"}, {"newest"}, {"could miss"}, {"drop"}}};
  for (const Timeline& timeline : history.timelines) {
    const Figure& leader = timeline.points.back().values.leader();
    table.rows.push_back(
        {timeline.title, with_commas(timeline.points.size()),
         figure_text(leader, timeline.points[timeline.reference].values.leading().value),
         figure_text(leader, timeline.points.back().values.leading().value),
         timeline.could_miss ? gap_text(leader, *timeline.could_miss) : "-",
         timeline.has_standing_drop() ? Cell("STANDS", Tone::bad)
                                      : Cell(timeline.drops.empty() ? "none" : "undone")});
  }
  page.table(table);
  page.paragraph(
      fmt::format("The lines share the chance of a false alarm: each is tested at {:.2g}. "
                  "-c NAME lists one classifier's runs.",
                  *history.alpha_a_line),
      Tone::faint, 2);
}

}  // namespace

void render(const HistoryReport& report, Page& page) {
  const std::vector<Timeline>& timelines = report.history.timelines;
  const bool in_short = report.history.alpha_a_line && !report.lists_all;
  if (in_short) render_suite_history(report.history, page);
  for (const Timeline& timeline : timelines) {
    if (in_short && !timeline.has_standing_drop()) continue;
    page.section(fmt::format("{}: {}", timeline.title, counted(timeline.points.size(), "run")));
    if (timeline.points.size() > 1) render_history_chart(timeline, page);
    page.gap();
    page.table(runs_table(timeline, report));
    page.gap();
    render_findings(timeline, page);
  }
  if (report.history.has_standing_drop()) {
    page.gap();
    page.paragraph("To accept a drop, gate a run that has it with --accept, or give it as --pin.",
                   Tone::faint);
  }
  if (report.history.left_out > 0) {
    page.gap();
    page.paragraph(fmt::format("Left out: {} (unfinished, unanswered, shards, subsets or samples).",
                               counted(report.history.left_out, "partial run")),
                   Tone::faint);
  }
}

void to_json(Json& json, const HistoryReport& report) {
  json["standing_drop"] = report.history.has_standing_drop();
  json["left_out"] = report.history.left_out;
  if (report.history.alpha_a_line) json["alpha_a_line"] = *report.history.alpha_a_line;
  for (const Timeline& timeline : report.history.timelines) {
    Json entry{{"classifier", timeline.classifier},
               {"standing_drop", timeline.has_standing_drop()},
               {"reference", place_json(timeline.points[timeline.reference])},
               {"pinned", timeline.pinned},
               {"could_miss", timeline.could_miss},
               {"drops", drops_json(timeline.points, timeline.drops)},
               {"earlier_drops", drops_json(timeline.points, timeline.earlier_drops)}};
    entry.update(place_in_suite_json(timeline.points.back().source));
    for (std::size_t at = 0; at < timeline.points.size(); ++at) {
      entry["runs"].push_back(point_json(timeline.points[at], timeline.changes[at]));
    }
    json["classifiers"].push_back(std::move(entry));
  }
}

}  // namespace assay
