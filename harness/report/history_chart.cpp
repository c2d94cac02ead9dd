#include "harness/report/history_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/report/numbers.h"

namespace assay {
namespace {

constexpr int height = 9;
constexpr std::size_t chart_width = 88;
constexpr std::size_t widest_column = 4;

// The weightiest first: a column has room for one.
constexpr std::string_view marks = "cmp* ";

std::size_t mark_of(const Change& change) {
  if (change.what == "corpus") return marks.find('c');
  if (change.what.find("model") != change.what.npos) return marks.find('m');
  return marks.find(change.what == "prompt" ? 'p' : '*');
}

struct ChartColumn {
  Estimate level;
  std::size_t mark = marks.find(' ');
  bool drop = false;
};

std::vector<ChartColumn> columns_of(const Timeline& timeline, std::size_t runs_each) {
  const std::size_t runs = timeline.points.size();
  std::vector<ChartColumn> columns((runs + runs_each - 1) / runs_each);
  for (std::size_t at = 0; at < runs; ++at) {
    ChartColumn& column = columns[at / runs_each];
    const double members = std::min(runs_each, runs - at / runs_each * runs_each);
    const Estimate level = timeline.points[at].values.leading();
    column.level.value += level.value / members;
    column.level.low += level.low / members;
    column.level.high += level.high / members;
    for (const Change& change : timeline.changes[at])
      column.mark = std::min(column.mark, mark_of(change));
  }
  for (const Drop& drop : timeline.drops) columns[drop.began / runs_each].drop = true;
  return columns;
}

void add_line(std::string line, Page& page) {
  line.erase(line.find_last_not_of(' ') + 1);
  page.verbatim(line);
}

}  // namespace

void render_history_chart(const Timeline& timeline, Page& page) {
  const std::size_t runs_each = (timeline.points.size() + chart_width - 1) / chart_width;
  const std::vector<ChartColumn> columns = columns_of(timeline, runs_each);
  const std::size_t width = std::min(widest_column, chart_width / columns.size());
  const std::string padding(width - 1, ' ');
  const Figure& leader = timeline.points.back().values.leader();
  double least = INFINITY;
  double most = 0;
  for (const ChartColumn& column : columns) {
    least = std::min(least, column.level.low);
    most = std::max(most, column.level.high);
  }
  const double step = std::max(most - least, 1e-9) / (height - 1);
  const auto row_of = [&](double value) { return std::lround((value - least) / step); };
  for (int row = height - 1; row >= 0; --row) {
    const double mark = row == height - 1 ? most : least + row * step;
    std::string line =
        row % 2 == 0 ? fmt::format("{:>8} ┤", figure_text(leader, mark)) : "         │";
    for (const ChartColumn& column : columns) {
      const bool within = row >= row_of(column.level.low) && row <= row_of(column.level.high);
      line += padding + (row == row_of(column.level.value) ? "●" : within ? "┊" : " ");
    }
    add_line(line, page);
  }
  std::string axis = "         └";
  std::string changes(10, ' ');
  for (const ChartColumn& column : columns) {
    for (std::size_t at = 1; at < width; ++at) axis += "─";
    axis += column.drop ? "▼" : "─";
    changes += padding + marks[column.mark];
  }
  add_line(axis, page);
  const bool marked = changes.find_first_not_of(' ') != changes.npos;
  if (marked) add_line(changes, page);
  std::string key = fmt::format("● {}  ┊ 95% interval", leader.title);
  if (!timeline.drops.empty()) key += "  ▼ a drop began";
  if (marked) key += "  changed: p prompt, m model, c corpus, * other";
  page.paragraph(key, Tone::faint, 2);
  if (runs_each > 1)
    page.paragraph(fmt::format("A column is the mean of {} runs.", runs_each), Tone::faint, 2);
}

}  // namespace assay
