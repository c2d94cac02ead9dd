#include "harness/report/html/html_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "harness/report/comparison_report.h"
#include "harness/report/history_report.h"
#include "harness/report/html/case_details.h"
#include "harness/report/mistakes_report.h"
#include "harness/report/numbers.h"
#include "harness/report/stability_report.h"
#include "harness/report/suite_layout.h"
#include "harness/report/suite_report.h"
#include "harness/score/summary_json.h"
#include "harness/score/thresholds.h"
#include "support/parallel.h"
#include "support/text/text.h"
#include "support/version.h"

namespace assay {
namespace {

constexpr int floor_steps = 100;

// With two labels, the rarer one is taken to be the one that is looked for.
void add_curves(RunSummary& run) {
  const Outcomes& outcomes = run.rows->outcomes;
  std::map<LabelId, std::size_t> sizes;
  for (const Outcome& row : outcomes.rows) ++sizes[row.gold];
  if (run.curves || sizes.size() != 2 || run.figures.are_of_sets()) return;
  const LabelId rarer =
      std::ranges::min_element(sizes, {}, [](auto size) { return size.second; })->first;
  run.curves = curves_of(outcomes, rarer);
}

Json floors_json(const LoadedRun& run) {
  const std::optional<LabelId> abstention = run.outcomes.abstention;
  std::vector<FloorFigures> figures(floor_steps + 1);
  parallel_for(figures.size(), 0, [&](std::size_t step) {
    figures[step] =
        figures_at_floor(run.outcomes, abstention, static_cast<double>(step) / floor_steps);
  });
  return figures;
}

Json run_json(const RunSummary& run, const HtmlOptions& options) {
  Json json = summary_json(run);
  json.erase("confusion");  // It has labels² cells, and the page counts the rows itself.
  json["training"] = run.source.record ? describe_training(*run.source.record) : "";
  json["cache"] = describe_cache(run.totals.usage);
  json["in_words"] = {{"calibration", describe_calibration(run.figures.calibration)},
                      {"majority", describe_majority(run.figures)},
                      {"luck", describe_luck(run.figures.accuracy().value, run.expected_accuracy)}};
  json["floors"] = floors_json(*run.rows);
  const Outcomes& outcomes = run.rows->outcomes;
  if (outcomes.rows.size() > outcomes.case_count && !run.source.is_in_memory()) {
    Json stability = StabilityReport{stability_of(run.source.path, {}, options.load.file)};
    stability.erase("cases");
    json["stability"] = std::move(stability);
  }
  return json;
}

Json themes_json(const LoadedRun& run, std::vector<const LoadedRun*> others,
                 const HtmlOptions& options) {
  std::erase_if(others, [&](const LoadedRun* other) {
    return other == &run || (other->source.record && other->source.record->spec == "majority") ||
           !pairing_if_related(*other, run);
  });
  MistakesReport report{mistakes_of(run, others)};
  if (options.no_text) leave_out_text(report.found);
  return report;
}

Json pairs_json(std::span<const LoadedRun* const> runs) {
  Json pairs = compare_related(runs, {});
  for (Json& pair : pairs) {
    for (const char* with_texts : {"fixed", "broken"}) pair.erase(with_texts);
  }
  return pairs;
}

History history_for(const HtmlOptions& options) {
  if (options.history.empty()) return {};
  try {
    return read_history({.folder = options.history, .load = options.load});
  } catch (const Error& fault) {
    options.notify(fmt::format("the page has no history: {}", fault.what()));
    return {};
  }
}

Json history_json(const RunsReport& report, const History& history) {
  HistoryReport past;
  for (const Timeline& timeline : history.timelines) {
    const RunSource& newest = timeline.points.back().source;
    const auto is_its_run = [&](const RunSummary& run) {
      const std::optional<RunRecord>& record = run.source.record;
      if (!record || record->classifier != timeline.classifier) return false;
      return !history.alpha_a_line ||
             (record->corpus.name == newest.record->corpus.name &&
              record->settings.per_label == newest.record->settings.per_label &&
              record->settings.draw == newest.record->settings.draw);
    };
    if (timeline.points.size() > 1 && std::ranges::any_of(report.runs, is_its_run))
      past.history.timelines.push_back(timeline);
  }
  return past.history.timelines.empty() ? Json() : Json(past);
}

Json figure_json(const Figure& figure, const FigureValues& values) {
  return {{"name", figure.name},
          {"title", capitalised(figure.title)},
          {"meaning", capitalised(figure.meaning)},
          {"style", figure.is_percentage ? "percent" : "decimal"},
          {"is_of_counts", figure.is_of_counts()},
          {"on_leaderboard", values.shows(figure)},
          {"is_better_low", figure.better == Direction::lower}};
}

// Those that suit the run, of which the first leads.
Json figure_table_json(const FigureValues& values) {
  Json rows = Json::array();
  for (const Figure& figure : figure_table()) {
    if (values.suits(figure)) rows.push_back(figure_json(figure, values));
  }
  return rows;
}

// Files of predictions name no corpus, so they give the title only where no run does.
std::string title_of(const RunsReport& report) {
  const bool has_corpus = std::ranges::any_of(
      report.runs, [](const RunSummary& run) { return run.source.record.has_value(); });
  std::vector<std::string> names;
  for (const RunSummary& run : report.runs) {
    const RunSource& source = run.source;
    if (has_corpus && !source.record) continue;
    std::string name = source.record ? source.record->corpus.name : source.classifier;
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  }
  return join_some(names, 3);
}

std::string describe_left_out(const CaseDetails& details, const HtmlOptions& options) {
  std::vector<std::string> parts;
  if (details.texts_left_out > 0)
    parts.push_back("the text of " + counted(details.texts_left_out, "case"));
  if (details.answers_left_out > 0) {
    parts.push_back("the explanations, quotes and replies of " +
                    counted(details.answers_left_out, "case"));
  }
  if (parts.empty()) return "";
  return fmt::format(
      "To stay near {}, the page leaves out {}; mistakes were kept first. Every case is still "
      "listed and counted. --max-page-size raises the limit.",
      describe_size(options.text_budget), join(parts, ", and "));
}

// The blocks of runs on one corpus.
std::vector<DataBlock> blocks_of(RunsReport report, const History& history,
                                 const HtmlOptions& options) {
  std::vector<std::string> warnings = warnings_of(report);
  for (const RunSummary& run : report.runs) {
    if (run.no_score)
      warnings.push_back(
          fmt::format("{} has no score: {}", run.source.classifier, run.no_score->reason));
  }
  std::erase_if(report.runs, [](const RunSummary& run) { return !run.rows || run.no_score; });
  if (report.runs.empty()) throw Error("no case was scored, so there is no page to make");
  std::vector<const LoadedRun*> rows;
  for (const RunSummary& run : report.runs) rows.push_back(run.rows.get());
  const CaseTable table(rows);
  CaseDetails details = gather_details(table, options.text_budget, !options.no_text);
  const std::string left_out = describe_left_out(details, options);
  if (!left_out.empty()) options.notify(left_out);

  Json data{{"title", title_of(report)},
            {"version", version()},
            {"figures", figure_table_json(report.runs.front().figures.values)},
            {"cases", table.size()},
            {"cases_a_block", cases_a_block},
            {"no_text", options.no_text},
            {"left_out", left_out},
            {"warnings", warnings},
            {"pairs", pairs_json(rows)},
            {"history", history_json(report, history)}};
  for (RunSummary& run : report.runs) {
    add_curves(run);
    data["runs"].push_back(run_json(run, options));
    data["runs"].back()["mistakes"] = themes_json(*run.rows, rows, options);
  }
  std::vector<DataBlock> blocks{{"report", dump_json(data)},
                                {"cases", table.json(details.invented)}};
  std::ranges::move(details.blocks, std::back_inserter(blocks));
  return blocks;
}

Json grids_json(const Suite& suite) {
  Json grids = Json::array();
  for (const SuiteGrid& grid : grids_of(suite)) {
    Json columns = Json::array();
    for (std::size_t at = 0; at < grid.columns.size(); ++at)
      columns.push_back(
          {{"title", grid.column_titles[at]}, {"number", grid.columns[at] - suite.columns.data()}});
    grids.push_back({{"title", grid.title},
                     {"classifiers", grid.classifiers},
                     {"columns", columns},
                     {"is_ranked", grid.ranking != nullptr},
                     {"tests", grid.ranking != nullptr ? describe_rank_tests(*grid.ranking) : ""}});
  }
  return grids;
}

// Each column has the blocks of a page of its own, under its number.
WebPage suite_page(const RunsReport& report, const History& history, HtmlOptions options) {
  const Suite& suite = *report.suite;
  if (suite.columns.empty()) throw Error("no case was scored, so there is no page to make");
  WebPage page{.title = join_some(suite.corpora(), 3), .folder = "report"};
  if (page.title.empty()) page.title = "Predictions";
  options.text_budget /= suite.columns.size();
  Json data = suite_json(suite);
  data.update({{"title", page.title},
               {"shown_figure", figure_json(*suite.figure, {})},
               {"grids", grids_json(suite)},
               {"conclusion", suite_conclusion(suite)},
               {"legend", suite_legend(suite)},
               {"protocol", suite_protocol(suite, report.runs)},
               {"gaps", suite_gaps(suite, report.runs)},
               {"warnings", warnings_of(report)},
               {"command", suite_command(suite)}});
  for (Json& cell : data["cells"]) {
    const RunSummary& first = report.runs[cell["runs"][0]];
    cell.update({{"run", first.source.classifier}, {"n", first.figures.rows}});
  }
  for (std::size_t at = 0; const SuiteColumn& column : suite.columns) {
    data["columns"].push_back(
        {{"corpus", column.corpus},
         {"per_label", column.per_label > 0 ? Json(column.per_label) : Json()}});
    for (DataBlock& block : blocks_of(report_of_column(report, column), history, options))
      page.blocks.push_back({fmt::format("{}-{}", at, block.name), std::move(block.json)});
    ++at;
  }
  page.blocks.push_back({"suite", dump_json(data)});
  return page;
}

}  // namespace

std::string html_report(RunsReport report, const HtmlOptions& options) {
  const History history = history_for(options);
  if (report.suite) return page_html(suite_page(report, history, options));
  WebPage page{.title = title_of(report), .folder = "report"};
  page.blocks = blocks_of(std::move(report), history, options);
  return page_html(page);
}

}  // namespace assay
