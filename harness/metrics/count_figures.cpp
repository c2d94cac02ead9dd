#include "harness/metrics/count_figures.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "harness/metrics/proportion.h"
#include "harness/metrics/scarce_labels.h"

namespace assay {
namespace {

using RunMargins = std::vector<Margins>;  // In the order of a cell's answers.

void add_cell(const AnswerCell& cell, double count, RunMargins& runs) {
  for (std::size_t run = 0; run < runs.size(); ++run)
    runs[run].add(cell.gold, cell.answers[run], count);
}

// How many units have each class as gold.
std::vector<double> units_of_classes(const AnswerTable& table, const Margins& margins) {
  if (table.rows.empty())
    return {margins.gold.begin(), margins.gold.begin() + table.classes.size()};
  std::vector<std::pair<LabelId, std::uint32_t>> met;
  met.reserve(table.rows.size());
  for (const CellRow row : table.rows) {
    if (row.weight > 0)
      table.classes.for_each_in(table.cells[row.cell].gold,
                                [&](LabelId one) { met.emplace_back(one, row.unit); });
  }
  std::ranges::sort(met);
  met.erase(std::unique(met.begin(), met.end()), met.end());
  std::vector<double> units(table.classes.size());
  for (const auto& [label, unit] : met) ++units[label];
  return units;
}

RunMargins observed_margins(const AnswerTable& table) {
  RunMargins counted(table.is_pair ? 2 : 1, Margins(table.classes));
  RunMargins weighed = counted;
  for (const AnswerCell& cell : table.cells) add_cell(cell, cell.count, counted);
  if (std::ranges::all_of(table.rows, [](CellRow row) { return row.weight == 1; })) return counted;
  for (const CellRow row : table.rows) add_cell(table.cells[row.cell], row.weight, weighed);
  for (std::size_t run = 0; run < weighed.size(); ++run) {
    for (LabelId one = 0; one < table.classes.size(); ++one) {
      const auto occurs = [&](const Margins& margins) {
        return margins.gold[one] + margins.predicted[one] > 0;
      };
      if (occurs(counted[run]) && !occurs(weighed[run])) ++weighed[run].weightless_classes;
    }
  }
  return weighed;
}

Jackknife jackknife_of(AnswerTable& table) {
  if (!table.rows.empty()) return Jackknife(std::move(table.rows));
  std::vector<std::int64_t> counts;
  counts.reserve(table.cells.size());
  for (const AnswerCell& cell : table.cells) counts.push_back(cell.count);
  return Jackknife(counts);
}

class CountEstimator {
 public:
  CountEstimator(AnswerTable table, const SampledLabels& sampled_from)
      : table_(std::move(table)), observed_(observed_margins(table_)) {
    units_ = units_of_classes(table_, observed_.front());
    for (const Figure& figure : figure_table()) {
      if (figure.is_of_counts() && (figure.kinds & traits_of(table_.classes.space)) != 0)
        figures_.push_back(&figure);
    }
    poolings_ = sampled_from.empty() ? likely_poolings(units_)
                                     : std::vector{scarce_in_sample(sampled_from)};
    first_f1_ = figures_.size() * (1 + poolings_.size());
  }

  CountFigures estimate() && {
    const Jackknife jackknife = jackknife_of(table_);
    spreads_ = jackknife.spreads([&](std::span<const CellCount> left_out) {
      RunMargins rest = observed_;
      for (const CellCount each : left_out) add_cell(table_.cells[each.cell], -each.count, rest);
      return values_of(rest);
    });
    const double quantile = t_for_units(jackknife.effective_units());
    add_further_units(quantile * quantile);
    CountFigures found{FigureValues(traits_of(table_.classes.space))};
    for (std::size_t at = 0; at < figures_.size(); ++at) {
      const Figure& figure = *figures_[at];
      const LabelSpace* scale = figure.exceeds_one ? table_.classes.space : nullptr;
      const double highest = scale != nullptr ? scale->distance(scale->lowest, scale->highest) : 1;
      const double span = highest - figure.lowest;
      const auto interval = [&](const Spread& spread) {
        return table_.is_pair ? score_interval(spread, quantile, -span, span)
                              : score_interval(spread, quantile, figure.lowest, highest);
      };
      Estimate widest = interval(spreads_[at]);
      if (std::isnan(widest.value)) continue;
      for (std::size_t other = at + figures_.size(); other < first_f1_; other += figures_.size()) {
        const Estimate pooled = interval(spreads_[other]);
        if (std::isnan(pooled.value)) continue;
        widest = {lacks_labels_ ? pooled.value : widest.value, std::min(widest.low, pooled.low),
                  std::max(widest.high, pooled.high)};
      }
      found.values.set(figure.name, widest);
    }
    for (const Spread& spread : std::span(spreads_).subspan(first_f1_))
      found.f1s.push_back(score_interval(spread, quantile, -1, 1));
    return found;
  }

 private:
  ScarceLabels scarce_in_sample(const SampledLabels& sampled_from) {
    double cases = 0;
    for (const auto& entry : sampled_from) cases += entry.second;
    const double share = std::reduce(units_.begin(), units_.end()) / cases;
    std::vector<double> expected(units_.size(), INFINITY);  // What is only an answer is not pooled.
    std::size_t unseen = sampled_from.size();
    for (LabelId label = 0; label < units_.size(); ++label) {
      const auto whole = sampled_from.find(table_.classes.names()[label]);
      if (whole == sampled_from.end()) continue;
      expected[label] = share * whole->second;
      --unseen;
    }
    lacks_labels_ =
        std::cmp_less(std::ssize(units_) - std::ranges::count(units_, 0), sampled_from.size());
    return {units_, expected, unseen};
  }

  // The figures as they are, and under each pooling; then, of a pair, each class's F1.
  std::vector<double> values_of(const RunMargins& runs) const {
    std::vector<double> values(first_f1_ + (table_.is_pair ? table_.classes.size() : 0));
    for (double sign = 1; const Margins& margins : runs) {
      auto value = values.begin();
      const auto add_figures = [&](const Margins& counts) {
        for (const Figure* figure : figures_) *value++ += sign * figure->of(counts).value_or(NAN);
      };
      add_figures(margins);
      for (const ScarceLabels& pooling : poolings_) add_figures(pooling.pooled(margins));
      for (LabelId label = 0; value != values.end(); ++label) *value++ += sign * f1(margins, label);
      sign = -sign;
    }
    return values;
  }

  double rows_a_unit(LabelId label) const { return observed_.front().gold[label] / units_[label]; }

  // Rows that a run gets right and the one before it wrong, or the other way about.
  static void add_further(LabelId gold, LabelId mistake, bool right, double count,
                          RunMargins& runs) {
    for (std::size_t run = 0; run < runs.size(); ++run)
      runs[run].add_classes(gold, right == (run == 0) ? gold : mistake, count);
  }

  // They are spread evenly over the labels, or all of one scarce label, or all mistaken for it.
  void add_further_units(double count) {
    constexpr std::size_t most_tried = 200;
    std::vector<LabelId> golds;
    for (LabelId label = 0; label < units_.size(); ++label) {
      if (units_[label] > 0) golds.push_back(label);
    }
    std::ranges::stable_sort(golds, {}, [&](LabelId label) { return units_[label]; });
    // One gold label says nothing of how well labels are told apart.
    if (golds.size() < 2) {
      for (Spread& spread : spreads_) spread.variance = INFINITY;
      return;
    }
    const auto mistake_for = [&](LabelId gold) -> LabelId {
      return gold == golds.back() ? golds[golds.size() - 2] : golds.back();
    };
    const auto reach = [&](const RunMargins& runs) {
      for (std::size_t at = 0; const double value : values_of(runs)) spreads_[at++].reach(value);
    };
    for (const bool right : {true, false}) {
      RunMargins evenly = observed_;
      for (std::size_t at = 0; at < golds.size(); ++at) {
        const LabelId label = golds[at];
        const LabelId other = mistake_for(label);
        add_further(label, at > 0 ? golds[at - 1] : other, right,
                    count * rows_a_unit(label) / golds.size(), evenly);
        for (const auto& [gold, mistake] : {std::pair(label, other), {golds.back(), label}}) {
          if (gold == mistake || (at >= most_tried && !table_.is_pair)) continue;
          RunMargins runs = observed_;
          add_further(gold, mistake, right, count * rows_a_unit(label), runs);
          if (at < most_tried) reach(runs);
          if (table_.is_pair)
            spreads_[first_f1_ + label].reach(f1(runs[0], label) - f1(runs[1], label));
        }
      }
      reach(evenly);
    }
  }

  AnswerTable table_;
  RunMargins observed_;
  std::vector<double> units_;
  std::vector<const Figure*> figures_;
  std::vector<ScarceLabels> poolings_;
  std::size_t first_f1_ = 0;  // Among the values.
  bool lacks_labels_ = false;
  std::vector<Spread> spreads_;
};

}  // namespace

CountFigures count_figures(AnswerTable table, const SampledLabels& sampled_from) {
  return CountEstimator(std::move(table), sampled_from).estimate();
}

}  // namespace assay
