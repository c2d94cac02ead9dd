#include "harness/report/run_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "corpus/label_sets.h"
#include "harness/report/numbers.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string reliability_bar(double accuracy, double confidence) {
  constexpr long length = 30;
  const long filled = std::lround(accuracy * length);
  const long mark = std::clamp(std::lround(confidence * length), 1L, length) - 1;
  std::string bar;
  for (long at = 0; at < length; ++at) bar += at == mark ? "┃" : at < filled ? "█" : "·";
  return bar;
}

std::vector<std::int64_t> gold_totals(const Figures& figures) {
  std::vector<std::int64_t> totals(figures.labels.size());
  for (const ConfusionCell& cell : figures.confusion) totals[cell.gold] += cell.count;
  return totals;
}

std::string short_count(std::int64_t count) {
  if (count < 10'000) return std::to_string(count);
  return count < 1'000'000 ? fmt::format("{}k", count / 1000)
                           : fmt::format("{}M", count / 1'000'000);
}

}  // namespace

std::vector<const RunSummary*> ranked(std::span<const RunSummary> runs) {
  std::vector<const RunSummary*> order;
  for (const RunSummary& run : runs) {
    if (!run.no_score) order.push_back(&run);
  }
  std::ranges::stable_sort(order, std::greater{},
                           [](const RunSummary* run) { return run->figures.values.merit(); });
  return order;
}

void add_figure_columns(Table& table, const FigureFilter& wanted) {
  for (const Figure& figure : figure_table()) {
    if (wanted(figure)) table.columns.push_back({std::string(figure.title)});
  }
}

void add_figure_cells(std::vector<Cell>& row, const FigureValues& values,
                      const FigureFilter& wanted) {
  for (const Figure& figure : figure_table()) {
    if (wanted(figure)) row.emplace_back(figure_text(figure, values));
  }
}

Table leaderboard_table(std::span<const RunSummary> runs) {
  const bool costs = std::ranges::any_of(
      runs, [](const RunSummary& run) { return run.totals.usage.full_cost_usd.value_or(0) > 0; });
  const bool timed = std::ranges::any_of(
      runs, [](const RunSummary& run) { return run.source.record.has_value(); });
  Table table{{name_column("classifier")}};
  const std::vector<const RunSummary*> order = ranked(runs);
  const FigureFilter is_shown = [&](const Figure& figure) {
    return order.front()->figures.values.shows(figure);
  };
  if (order.empty()) return table;
  add_figure_columns(table, is_shown);
  const bool floored = std::ranges::any_of(
      runs, [](const RunSummary& run) { return run.figures.floor.floored > 0; });
  // The share answered counts them too, and the line is full.
  const bool errors = !floored || std::ranges::any_of(runs, [](const RunSummary& run) {
    return run.figures.errors > 0;
  });
  const bool abstained =
      floored || std::ranges::any_of(runs, [](const RunSummary& run) {
        return std::cmp_less(
            std::lround(run.figures.floor.answered * run.figures.rows) + run.figures.errors,
            run.figures.rows);
      });
  if (abstained) table.columns.push_back({"answered"});
  if (floored) table.columns.push_back({"before floor"});
  if (errors) table.columns.push_back({"no answer"});
  if (costs) table.columns.push_back({"cost"});
  if (timed) table.columns.push_back({"time"});
  for (const RunSummary* run : order) {
    const Figures& figures = run->figures;
    if (figures.rows == 0) continue;
    const std::optional<RunRecord>& record = run->source.record;
    std::vector<Cell> row{{run->source.classifier + (run->tied_with_best == true ? " ≈" : ""),
                           table.rows.empty() ? Tone::strong : Tone::plain}};
    add_figure_cells(row, figures.values, is_shown);
    if (abstained) row.emplace_back(percent(figures.floor.answered));
    if (floored) row.emplace_back(percent(figures.floor.accuracy_before.value));
    if (errors)
      row.emplace_back(with_commas(figures.errors), figures.errors > 0 ? Tone::bad : Tone::plain);
    if (costs) row.emplace_back(dollars(run->totals.usage.full_cost_usd));
    if (timed) row.emplace_back(duration(record ? std::optional(record->seconds) : std::nullopt));
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table class_table(const Figures& figures, std::size_t most) {
  std::vector<ClassFigures> classes = figures.classes;
  if (classes.size() > most) {
    std::ranges::stable_sort(classes, {}, [](const ClassFigures& each) {
      return std::pair(each.support == 0, each.f1.value);
    });
    classes.resize(most);
  }
  Table table{{name_column("label"), {"precision"}, {"recall"}, {"F1"}, {"support"}}};
  if (figures.are_of_sets()) table.columns.insert(table.columns.end(), {{"missed"}, {"extra"}});
  for (const ClassFigures& each : classes) {
    table.rows.push_back({each.label, percent(each.precision), percent(each.recall),
                          decimal(each.f1), with_commas(each.support)});
    if (figures.are_of_sets())
      table.rows.back().insert(table.rows.back().end(), {with_commas(each.support - each.found),
                                                         with_commas(each.given - each.found)});
  }
  return table;
}

Table confusion_table(const Figures& figures) {
  Table table{{{""}, name_column("gold \\ predicted")}};
  for (LabelId label = 0; label < figures.labels.size(); ++label) {
    const bool is_class = label < figures.classes.size();
    const std::string& name = figures.labels[label];
    table.columns.push_back({is_class               ? fmt::format("{:>3}", label + 1)
                             : name == error_column ? "err"
                                                    : "abst"});
    if (!is_class) continue;
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {{std::to_string(label + 1), Tone::faint}, name};
    row.resize(2 + figures.labels.size(), {"·", Tone::faint});
  }
  for (const ConfusionCell& cell : figures.confusion) {
    table.rows[cell.gold][2 + cell.predicted] = {
        short_count(cell.count), cell.gold == cell.predicted ? Tone::good : Tone::bad};
  }
  return table;
}

Table confused_pairs_table(const Figures& figures, std::size_t most) {
  std::vector<ConfusionCell> cells = figures.confusion;
  std::erase_if(cells, [](const ConfusionCell& cell) { return cell.gold == cell.predicted; });
  std::ranges::stable_sort(cells, std::greater{}, &ConfusionCell::count);
  cells.resize(std::min(cells.size(), most));
  const std::vector<std::int64_t> totals = gold_totals(figures);
  Table table{{name_column("gold"), name_column("predicted"), {"count"}, {"of gold"}}};
  for (const ConfusionCell& cell : cells) {
    table.rows.push_back({figures.labels[cell.gold], figures.labels[cell.predicted],
                          with_commas(cell.count),
                          percent(ratio_or_zero(cell.count, totals[cell.gold]))});
  }
  return table;
}

Table substitutions_table(const Figures& figures, std::size_t most) {
  std::vector<ConfusionCell> cells = figures.confusion;
  const std::size_t nothing = figures.labels.size() - 1;
  std::erase_if(cells, [&](const ConfusionCell& cell) {
    return cell.gold == nothing || cell.predicted == nothing;
  });
  std::ranges::stable_sort(cells, std::greater{}, &ConfusionCell::count);
  cells.resize(std::min(cells.size(), most));
  Table table{{name_column("missed"), name_column("given instead"), {"count"}}};
  for (const ConfusionCell& cell : cells)
    table.rows.push_back(
        {figures.labels[cell.gold], figures.labels[cell.predicted], with_commas(cell.count)});
  return table;
}

Table label_calibration_table(const Figures& figures, std::size_t most) {
  std::vector<LabelChances> labels;
  for (const ClassFigures& each : figures.classes) {
    if (each.chances) labels.push_back(*each.chances);
  }
  std::ranges::stable_sort(labels, std::greater{}, &LabelChances::ece);
  labels.resize(std::min(labels.size(), most));
  Table table{
      {name_column("label"), {"mean probability"}, {"share of cases"}, {"ECE"}, {"Brier score"}}};
  for (const LabelChances& each : labels) {
    const LabelChances::Bin all = each.total();
    table.rows.push_back({each.label, percent(all.chances / all.weight),
                          percent(all.present / all.weight), decimal(each.ece()),
                          decimal(each.brier())});
  }
  return table;
}

Table reliability_table(const Calibration& calibration) {
  Table table{{{"confidence"}, {"n"}, {"stated"}, {"right"}, prose_column("█ right  ┃ stated")}};
  for (const CalibrationBin& bin : calibration.wide_bins) {
    table.rows.push_back({fmt::format("{:.2f}-{:.2f}", bin.low, bin.high), with_commas(bin.count),
                          percent(bin.mean_confidence), percent(bin.accuracy),
                          reliability_bar(bin.accuracy.value, bin.mean_confidence)});
  }
  return table;
}

Table slice_table(const Figures& figures, std::size_t most) {
  Table table{{name_column("slice"),
               name_column("value"),
               {"n"},
               {figures.are_of_sets() ? "exact match" : "accuracy"}}};
  const bool has_leader = std::ranges::any_of(
      figures.slices, [](const SliceFigures& each) { return each.leading.has_value(); });
  if (has_leader) table.columns.push_back({std::string(figures.values.leader().title)});
  for (auto start = figures.slices.begin(); start != figures.slices.end();) {
    const auto end = std::find_if(start, figures.slices.end(), [&](const SliceFigures& other) {
      return other.slice != start->slice;
    });
    std::vector<SliceFigures> values(start, end);
    std::string title = start->slice;
    start = end;
    // One value for all rows, or a value a row, breaks nothing down.
    if (values.front().rows == figures.rows || values.size() >= figures.cases) continue;
    if (values.size() > most) {
      title += fmt::format(" (lowest {} of {})", most, values.size());
      std::ranges::stable_sort(values, {},
                               [](const SliceFigures& each) { return each.accuracy.high; });
      values.resize(most);
    }
    for (const SliceFigures& each : values) {
      table.rows.push_back(
          {std::exchange(title, ""), each.value, with_commas(each.rows), percent(each.accuracy)});
      if (has_leader) table.rows.back().emplace_back(each.leading ? decimal(*each.leading) : "-");
    }
  }
  return table;
}

Table mistakes_table(const Totals& totals, std::size_t most) {
  Table table{{name_column("id"),
               name_column("gold"),
               name_column("predicted"),
               {"conf."},
               prose_column("text")}};
  for (const Mistake& mistake : totals.confident_mistakes) {
    if (table.rows.size() == most) break;
    table.rows.push_back({mistake.id, label_words(mistake.label), label_words(mistake.predicted),
                          fmt::format("{:.2f}", mistake.confidence), squeeze_space(mistake.text)});
  }
  for (const std::size_t column : {4, 0}) {
    const auto is_empty = [&](const std::vector<Cell>& row) { return row[column].text.empty(); };
    if (!std::ranges::all_of(table.rows, is_empty)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

}  // namespace assay
