#include <fmt/core.h>

#include "harness/report/latex.h"
#include "harness/report/latex_table.h"
#include "harness/report/latex_text.h"
#include "harness/report/numbers.h"
#include "harness/report/suite_layout.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string latex_value(const SuiteCell& cell, const Figure& figure) {
  std::string text = bold_if(cell.is_best, latex_number(figure, cell.values[figure.name]->value));
  if (const auto sd = cell.sds.find(figure.name); sd != cell.sds.end()) {
    text +=
        fmt::format(R"({{\scriptsize$\,\pm$}}{{\scriptsize {:.{}f}}})",
                    sd->second * (figure.is_percentage ? 100 : 1), figure.is_percentage ? 1 : 3);
  }
  if (!cell.is_comparable) return text + R"(\rlap{)" + untested_mark + "}";
  return cell.tied_with_best == true && !cell.is_best ? text + R"(\rlap{)" + tied_mark + "}" : text;
}

// Values on one line and their intervals on the next, which keeps the columns narrow.
std::string latex_rows_of(const std::string& classifier, const SuiteGrid& grid,
                          std::span<const std::string> titles, const Figure& figure) {
  std::vector<std::string> values(titles.size() + 1, dash);
  std::vector<std::string> intervals(titles.size() + 1);
  values.front() = latex_name(classifier);
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    const SuiteCell* cell = grid.columns[at]->cell_of(classifier);
    if (cell == nullptr || !cell->values[figure.name]) continue;
    const std::size_t place =
        1 + (std::ranges::find(titles, grid.column_titles[at]) - titles.begin());
    values[place] = latex_value(*cell, figure);
    intervals[place] = latex_interval(figure, *cell->values[figure.name]);
  }
  if (const Standing* own =
          grid.ranking != nullptr ? grid.ranking->standing_of(classifier) : nullptr) {
    values.insert(
        values.end(),
        {latex_number(figure, own->mean), fmt::format("{:.2f}", own->mean_rank),
         fmt::format("{}/{}/{}", own->counts.wins, own->counts.ties, own->counts.losses)});
  } else if (grid.ranking != nullptr) {
    values.insert(values.end(), 3, dash);
  }
  intervals.resize(values.size());
  std::string rows = latex_row(values);
  return rows.insert(rows.size() - 1, "[-2pt]") + latex_row(intervals);
}

std::string suite_tabular(const Suite& suite) {
  const std::vector<SuiteGrid> grids = grids_of(suite);
  const bool is_ranked = grids.front().ranking != nullptr;
  const std::vector<std::string> titles = is_ranked ? suite.corpora() : grids.front().column_titles;
  std::vector<std::string> header{"Classifier"};
  for (const std::string& title : titles) header.push_back(latex_text(title));
  if (is_ranked) header.insert(header.end(), {"Mean", "Rank", "W/T/L"});
  std::string text = fmt::format("  \\begin{{tabular}}{{@{{}}l{}}}\n    \\toprule\n{}",
                                 std::string(header.size() - 1, 'c'), latex_row(header));
  for (const SuiteGrid& grid : grids) {
    text += "    \\midrule\n";
    if (!grid.title.empty())
      text += fmt::format("    \\multicolumn{{{}}}{{@{{}}l}}{{\\emph{{With {}}}}} \\\\\n",
                          header.size(), grid.title);
    for (const std::string& classifier : grid.classifiers)
      text += latex_rows_of(classifier, grid, titles, *suite.figure);
  }
  return text + "    \\bottomrule\n  \\end{tabular}";
}

std::string suite_caption(const RunsReport& report) {
  const Suite& suite = *report.suite;
  std::vector<std::string> sentences{capitalised(suite.figure->title) +
                                     (suite.figure->is_percentage ? " (\\%)." : ".")};
  const auto add = [&](const std::vector<std::string>& lines) {
    for (std::string line : lines) {
      line = breakable_latex_text(line);
      if (!line.empty() && std::ranges::count(sentences, line) == 0) sentences.push_back(line);
    }
  };
  add(suite_legend(suite));
  if (any_cell(suite, &SuiteCell::is_best))
    sentences.emplace_back("The best of each column is in bold.");
  if (any_cell(suite,
               [](const SuiteCell& cell) { return cell.tied_with_best == true && !cell.is_best; }))
    sentences.push_back(std::string(tied_mark) + "A paired test cannot tell it from the best.");
  if (any_cell(suite, std::not_fn(&SuiteCell::is_comparable)))
    sentences.push_back(std::string(untested_mark) + "Scored on other cases, so not comparable.");
  for (const SuiteGrid& grid : grids_of(suite)) {
    if (grid.ranking == nullptr || grid.ranking->tests.empty()) continue;
    const bool names_size = !grid.title.empty() && grid.ranking->has_enough_corpora();
    add({(names_size ? "With " + grid.title + ": " : "") + describe_rank_tests(*grid.ranking)});
  }
  add(suite_protocol(suite, report.runs));
  if (std::ranges::any_of(report.runs,
                          [](const RunSummary& run) { return run.figures.errors > 0; }))
    sentences.emplace_back("A case with no answer counts as wrong.");
  add(suite_gaps(suite, report.runs));
  return join(sentences, "\n    ");
}

}  // namespace

std::string suite_latex(const RunsReport& report) {
  const Suite& suite = *report.suite;
  if (suite.columns.empty()) throw Error("the runs have no cases to make a table of");
  std::vector<std::string> comments;
  if (const std::string command = suite_command(suite); !command.empty())
    comments.push_back("Made by: " + command);
  return latex_table(suite_caption(report), suite_tabular(suite), warnings_of(report), comments);
}

}  // namespace assay
