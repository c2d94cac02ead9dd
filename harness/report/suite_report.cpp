#include "harness/report/suite_report.h"

#include <fmt/core.h>

#include "classifiers/usage.h"
#include "harness/compare/comparison.h"
#include "harness/report/numbers.h"
#include "harness/report/run_tables.h"
#include "harness/report/suite_layout.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay {
namespace {

Cell grid_cell(const Suite& suite, const SuiteColumn& column, const std::string& classifier) {
  const SuiteCell* cell = column.cell_of(classifier);
  if (cell == nullptr)
    return has_failed(suite.failures, column.corpus, classifier) ? Cell("failed", Tone::bad)
                                                                 : Cell("-");
  const Figure& figure = *suite.figure;
  std::string text = figure_text(figure, cell->values);
  if (const auto sd = cell->sds.find(figure.name); sd != cell->sds.end()) {
    text.insert(text.find(" ["), figure.is_percentage ? fmt::format(" ±{:.1f}", 100 * sd->second)
                                                      : " ±" + decimal(sd->second));
  }
  const char* mark = !cell->is_comparable           ? "‡ "
                     : cell->is_best                ? "★ "
                     : cell->tied_with_best == true ? "≈ "
                                                    : "";
  return {mark + text, cell->is_best ? Tone::strong : Tone::plain};
}

Table grid_table(const Suite& suite, const SuiteGrid& grid) {
  Table table{.columns = {name_column("classifier")}, .may_be_split = true};
  for (const std::string& title : grid.column_titles)
    table.columns.push_back({fit_middle(title, 40)});
  // One column leaves room for the leaderboard's other figures.
  const auto is_beside = [&](const Figure& figure) {
    return suite.columns.size() == 1 && suite.columns.front().cells.front().values.shows(figure) &&
           figure.name != suite.figure->name;
  };
  add_figure_columns(table, is_beside);
  for (const std::string& classifier : grid.classifiers) {
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{classifier});
    for (const SuiteColumn* column : grid.columns)
      row.push_back(grid_cell(suite, *column, classifier));
    const SuiteCell* first = grid.columns.front()->cell_of(classifier);
    add_figure_cells(row, first != nullptr ? first->values : FigureValues(), is_beside);
  }
  return table;
}

Table ranking_table(const Ranking& ranking, const Figure& figure) {
  Table table{
      {name_column("across the corpora"), {"mean"}, {"mean rank"}, {"wins"}, {"ties"}, {"losses"}}};
  for (const auto& [classifier, mean, rank, counts] : ranking.standings) {
    table.rows.push_back({classifier, figure_text(figure, mean), fmt::format("{:.2f}", rank),
                          with_commas(counts.wins), with_commas(counts.ties),
                          with_commas(counts.losses)});
  }
  return table;
}

Table rank_tests_table(const Ranking& ranking) {
  Table table{{name_column("a"),
               name_column("b"),
               {"a wins"},
               {"ties"},
               {"b wins"},
               {"signed-rank p (Holm)"}}};
  for (const RankTest& test : ranking.tests) {
    table.rows.push_back({test.a, test.b, with_commas(test.counts.wins),
                          with_commas(test.counts.ties), with_commas(test.counts.losses),
                          ranking.has_enough_corpora() ? p_text(test.p_holm) : "-"});
  }
  return table;
}

Table paired_tests_table(const SuiteGrid& grid, const Figure& figure) {
  Table table{
      {name_column("on"), name_column("a"), name_column("b"), {"b - a"}, {"p (Holm)"}, {"b is"}}};
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    for (const CellComparison& test : grid.columns[at]->comparisons) {
      table.rows.push_back({grid.column_titles[at], test.a, test.b,
                            difference_text(test.difference, figure.is_percentage),
                            p_text(test.p_holm),
                            test.winner > 0   ? "better"
                            : test.winner < 0 ? "worse"
                                              : "no evidence"});
    }
  }
  return table;
}

void render_grid(const Suite& suite, const SuiteGrid& grid, Detail detail, Page& page) {
  page.heading(capitalised(suite.figure->title) +
               (grid.title.empty() ? "" : ", with " + grid.title));
  page.table(grid_table(suite, grid));
  if (suite.record && suite.record->is_part()) return;
  if (grid.ranking != nullptr && grid.ranking->standings.size() > 1) {
    page.gap();
    page.table(ranking_table(*grid.ranking, *suite.figure));
    page.paragraph(describe_rank_tests(*grid.ranking), Tone::plain, 2);
    if (detail >= Detail::usual)
      page.titled_table("Pairs, across the corpora", rank_tests_table(*grid.ranking));
  }
  if (detail >= Detail::usual)
    page.titled_table("Paired tests", paired_tests_table(grid, *suite.figure));
}

std::string describe_marks(const Suite& suite) {
  std::string text;
  if (any_cell(suite, &SuiteCell::is_best)) text += " ★ is the best of its column.";
  if (any_cell(suite, [](const SuiteCell& cell) { return cell.tied_with_best == true; }))
    text += " ≈ cannot be told from it.";
  if (any_cell(suite, std::not_fn(&SuiteCell::is_comparable)))
    text += " ‡ was scored on other cases.";
  return text;
}

void render_spending(std::span<const RunSummary> runs, Page& page) {
  Usage usage;
  std::size_t errors = 0;
  for (const RunSummary& run : runs) {
    usage += run.totals.usage;
    errors += run.figures.errors;
  }
  if (errors > 0)
    page.paragraph(fmt::format("No answer, counted as wrong: {} in all.", with_commas(errors)),
                   Tone::bad, 2);
  if (has_replies(usage))
    page.paragraph(fmt::format("{}. Cost: {}.", describe_cache(usage), describe_cost(usage)),
                   Tone::faint, 2);
}

void render_changes(const SuiteChanges& changes, Page& page) {
  if (changes.cells_by_change.empty()) {
    page.gap();
    page.paragraph("Nothing differs from " + changes.earlier.string() + ".", Tone::good);
    return;
  }
  page.heading("What differs from " + changes.earlier.string());
  const auto or_none = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const auto& [change, cells] : changes.cells_by_change) {
    page.paragraph(fmt::format("{}: {} → {} ({})", change.what, or_none(change.before),
                               or_none(change.after), join_some(cells, 3)),
                   Tone::plain, 2);
  }
}

}  // namespace

RunsReport report_of_column(const RunsReport& report, const SuiteColumn& column) {
  RunsReport own{.detail = Detail::usual};
  for (const SuiteCell& cell : column.cells) {
    own.runs.push_back(report.runs[cell.runs.front()]);
    own.runs.back().tied_with_best.reset();
  }
  mark_ties(own.runs);
  return own;
}

void render_suite(const RunsReport& report, Page& page) {
  const Suite& suite = *report.suite;
  for (const std::string& line : suite_conclusion(suite)) page.paragraph(line, Tone::strong);
  for (const SuiteGrid& grid : grids_of(suite)) render_grid(suite, grid, report.detail, page);
  page.gap();
  if (!suite.columns.empty())
    page.paragraph(join(suite_legend(suite), " ") + describe_marks(suite), Tone::faint, 2);
  for (const std::string& line : suite_gaps(suite, report.runs))
    page.paragraph(line, Tone::plain, 2);
  render_spending(report.runs, page);
  page.gap();
  for (const std::string& line : suite_protocol(suite, report.runs))
    page.paragraph(line, Tone::faint);
  if (suite.changes) render_changes(*suite.changes, page);
  for (const SuiteColumn& column : suite.columns) {
    if (report.detail != Detail::full) break;
    page.section(column.per_label == 0 ? column.corpus
                                       : fmt::format("{}, {}, first draw", column.corpus,
                                                     describe_size_of_draw(column.per_label)));
    render(report_of_column(report, column), page);
  }
  if (report.detail == Detail::screen && suite.record && !suite.record->file.empty() &&
      !suite.record->is_part()) {
    page.heading("For a paper's table, or with .html a page to explore:");
    page.verbatim(
        fmt::format("  assay report {} -o table.tex", shell_word(suite.record->file.string())));
  }
}

}  // namespace assay
