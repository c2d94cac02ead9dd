#include "harness/metrics/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "corpus/label_sets.h"
#include "harness/metrics/class_figures.h"
#include "harness/metrics/shares.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t fewest_units = 30;
constexpr std::size_t fewest_cases_a_label = 10;

// Of some of the run's rows, whose `cells` they are.
AnswerTable answer_table(const Outcomes& outcomes, std::span<const Outcome> rows,
                         std::span<const ConfusionCell> cells) {
  AnswerTable table{outcomes.classes()};
  for (const ConfusionCell& cell : cells)
    table.cells.push_back({cell.gold, {cell.predicted}, cell.count});
  if (outcomes.has_plain_rows()) return table;
  for (const Outcome& row : rows) {
    const auto cell = std::ranges::lower_bound(
        cells, std::pair(row.gold, row.predicted), {},
        [](const ConfusionCell& other) { return std::pair(other.gold, other.predicted); });
    table.rows.push_back({row.unit, static_cast<std::uint32_t>(cell - cells.begin()), row.weight});
  }
  return table;
}

// Figures that are shares of rows have Wilson's interval. Plain rows need only their counts for it.
void set_shares(const Outcomes& outcomes, const Margins& margins, FigureValues& values) {
  const auto set = [&](const char* name, std::array<double, 2> counts, const auto& counts_in) {
    const auto trial_of = [&](std::size_t at) {
      const Outcome& row = outcomes.rows[at];
      return counts_in(row) ? std::optional(Trial{0, row.right()}) : std::nullopt;
    };
    if (counts[0] > 0)
      values.set(name, outcomes.has_plain_rows()
                           ? wilson_interval(counts[1], counts[0])
                           : shares(outcomes, 1, trial_of).front().estimate());
  };
  set("accuracy", {margins.total, std::round(accuracy(margins) * margins.total)},
      [](const Outcome&) { return true; });
  if (!outcomes.space || !outcomes.space->abstention) return;
  set("in_scope_accuracy", margins.in_scope,
      [&](const Outcome& row) { return row.gold != outcomes.abstention; });
  set("out_of_scope_recall", margins.out_of_scope,
      [&](const Outcome& row) { return row.gold == outcomes.abstention; });
}

MajorityShare commonest_label(const Outcomes& outcomes, const Margins& margins) {
  std::vector<double> of_sets(margins.has_sets() ? outcomes.class_count : 0);
  for (const Outcome& row : margins.has_sets() ? outcomes.rows : std::span<const Outcome>())
    of_sets[row.gold] += row.weight;
  const std::vector<double>& weights = margins.has_sets() ? of_sets : margins.gold;
  const auto commonest = std::ranges::max_element(weights);
  return {outcomes.labels[commonest - weights.begin()], *commonest / margins.total};
}

std::optional<Estimate> leading_in_slice(const Outcomes& outcomes, const SliceColumn& column,
                                         std::size_t value) {
  constexpr std::size_t most_values = 20;
  if (outcomes.scheme().kind == TaskKind::single || column.values.size() > most_values)
    return std::nullopt;
  std::vector<Outcome> rows;
  for (std::size_t at = 0; at < outcomes.rows.size(); ++at) {
    if (column.value_of_row[at] == value && outcomes.rows[at].weight > 0)
      rows.push_back(outcomes.rows[at]);
  }
  if (rows.empty()) return std::nullopt;
  return count_figures(answer_table(outcomes, rows, confusion_cells(rows))).values.leading();
}

FloorEffect floor_effect(const Outcomes& outcomes, std::optional<LabelId> abstention) {
  FloorEffect effect;
  double answered = 0;
  std::size_t right = 0;
  for (const Outcome& row : outcomes.rows) {
    const bool abstained =
        row.raw >= outcomes.class_count || (row.raw == abstention && !row.has_confidence());
    const bool floored = row.predicted != row.raw || row.confidence < outcomes.floor;
    if (floored) ++effect.floored;
    if (!floored && !abstained) answered += row.weight;
    right += static_cast<std::size_t>(row.raw_right());
  }
  effect.answered = std::min(ratio_or_zero(answered, outcomes.rows.size()), 1.0);
  const auto trial_of = [&](std::size_t at) { return Trial{0, outcomes.rows[at].raw_right()}; };
  effect.accuracy_before = !outcomes.has_plain_rows()
                               ? shares(outcomes, 1, trial_of).front().estimate()
                               : wilson_interval(right, outcomes.rows.size());
  return effect;
}

std::vector<SliceFigures> slice_figures(const Outcomes& outcomes) {
  std::vector<SliceFigures> figures;
  for (const SliceColumn& column : outcomes.slices) {
    const std::vector<Proportion> accuracy =
        shares(outcomes, column.values.size(), [&](std::size_t at) -> std::optional<Trial> {
          if (column.value_of_row[at] == SliceColumn::absent) return std::nullopt;
          return Trial{column.value_of_row[at], outcomes.rows[at].right()};
        });
    for (std::size_t value = 0; value < accuracy.size(); ++value) {
      figures.push_back(
          {column.name, column.values[value], static_cast<std::size_t>(accuracy[value].trials()),
           accuracy[value].estimate_of_part(), leading_in_slice(outcomes, column, value)});
    }
  }
  std::ranges::sort(figures, {},
                    [](const SliceFigures& slice) { return std::tie(slice.slice, slice.value); });
  return figures;
}

std::vector<double> cases_by_label(const Outcomes& outcomes, const Margins& margins) {
  if (outcomes.case_count == outcomes.rows.size()) return margins.gold;
  std::vector<bool> seen(outcomes.case_count);
  std::vector<double> cases(margins.class_count);
  for (const Outcome& row : outcomes.rows) {
    if (!seen[row.item])
      outcomes.classes().for_each_in(row.gold, [&](LabelId one) { ++cases[one]; });
    seen[row.item] = true;
  }
  return cases;
}

std::vector<std::string> small_sample_warnings(const Outcomes& outcomes) {
  std::vector<std::string> warnings;
  const bool grouped = outcomes.unit_count < outcomes.case_count;
  if (outcomes.unit_count == 1 && grouped) {
    warnings.emplace_back("only 1 group: too few for any interval");
  } else if (outcomes.unit_count < fewest_units) {
    warnings.push_back(fmt::format("only {}: under {}, the intervals are rough",
                                   counted(outcomes.unit_count, grouped ? "group" : "case"),
                                   fewest_units));
  }
  return warnings;
}

std::vector<std::string> scarce_label_warnings(const Outcomes& outcomes, const Margins& margins) {
  std::vector<std::string> warnings;
  const std::span<const std::string> names = outcomes.classes().names();
  std::vector<std::string> invented;
  for (LabelId label = 0; label < margins.class_count; ++label) {
    if (margins.gold[label] == 0 && margins.predicted[label] > 0) invented.push_back(names[label]);
  }
  if (!invented.empty() && 10 * invented.size() >= margins.class_count)
    warnings.push_back("macro F1 counts a 0 for each answer that is no case's gold label: " +
                       join_some(invented, 5));
  if (std::ranges::count(margins.gold, 0) + 2 > std::ssize(margins.gold))
    warnings.emplace_back(
        "only one gold label: too few for an interval of macro F1, MCC and the like");
  const std::vector<double> cases = cases_by_label(outcomes, margins);
  std::vector<std::string> scarce;
  for (LabelId label = 0; label < cases.size(); ++label) {
    if (cases[label] == 0 || cases[label] >= fewest_cases_a_label) continue;
    scarce.push_back(fmt::format("{} ({:.0f})", names[label], cases[label]));
  }
  if (!scarce.empty()) {
    warnings.push_back(fmt::format("fewer than {} cases, so rough figures, for: {}",
                                   fewest_cases_a_label, join_some(scarce, 5)));
  }
  return warnings;
}

// Leaves out the labels that occur only before the floor.
void drop_unused_labels(const Margins& margins, Figures& figures) {
  std::vector<LabelId> new_id(figures.labels.size());
  std::vector<std::string> used;
  for (LabelId label = 0; label < new_id.size(); ++label) {
    new_id[label] = used.size();
    if (margins.gold[label] + margins.predicted[label] > 0) used.push_back(figures.labels[label]);
  }
  figures.labels = std::move(used);
  for (ConfusionCell& cell : figures.confusion) {
    cell = {new_id[cell.gold], new_id[cell.predicted], cell.count};
  }
}

Figures figures_of_labels(const Outcomes& outcomes, const SampledLabels& sampled_from) {
  std::vector<ConfusionCell> cells = confusion_cells(outcomes.rows);
  Margins counted(outcomes.classes());
  Margins weighed = counted;
  for (const ConfusionCell& cell : cells) counted.add(cell.gold, cell.predicted, cell.count);
  double squared_weights = 0;
  for (const Outcome& row : outcomes.is_weighted ? outcomes.rows : std::span<const Outcome>()) {
    weighed.add(row.gold, row.predicted, row.weight);
    squared_weights += row.weight * row.weight;
  }
  const Margins& margins = outcomes.is_weighted ? weighed : counted;
  Figures figures{
      .rows = outcomes.rows.size(),
      .cases = outcomes.case_count,
      .units = outcomes.unit_count,
      .values = count_figures(answer_table(outcomes, outcomes.rows, cells), sampled_from).values,
      .classes = class_figures(outcomes, margins, counted),
      .majority = commonest_label(outcomes, margins),
      .slices = slice_figures(outcomes),
      .warnings = small_sample_warnings(outcomes),
      .label_warnings = scarce_label_warnings(outcomes, counted),
  };
  set_shares(outcomes, margins, figures.values);
  for (const ConfusionCell& cell : cells) {
    if (cell.predicted >= outcomes.class_count && outcomes.labels[cell.predicted] == error_column)
      figures.errors += cell.count;
  }
  if (outcomes.is_weighted)
    figures.effective_size =
        margins.total / squared_weights * static_cast<double>(outcomes.case_count);
  if (const std::size_t held = gold_labels(figures).size(); held < sampled_from.size()) {
    figures.label_warnings.push_back(fmt::format(
        "the sample has {} of {} labels; means over labels take the rest to do as its scarcest do",
        held, sampled_from.size()));
  }
  figures.labels.assign(outcomes.classes().names().begin(), outcomes.classes().names().end());
  if (margins.has_sets()) {
    figures.labels.emplace_back(no_label_words);
    figures.confusion = substitutions(cells, *outcomes.space);
  } else {
    figures.confusion = std::move(cells);
    drop_unused_labels(counted, figures);
  }
  return figures;
}

}  // namespace

std::vector<std::string> gold_labels(const Figures& figures) {
  std::vector<std::string> labels;
  for (const ClassFigures& each : figures.classes) {
    if (each.support > 0) labels.push_back(each.label);
  }
  return labels;
}

Figures compute_figures(const Outcomes& outcomes, std::optional<LabelId> abstention,
                        const SampledLabels& sampled_from) {
  Figures figures;
  std::vector<Confidence> confidences;
  parallel_for(2, 0, [&](std::size_t half) {
    if (half == 0) confidences = sorted_confidences(outcomes.rows, outcomes.clustered());
    if (half == 1) figures = figures_of_labels(outcomes, sampled_from);
  });
  add_figures_of_confidences(outcomes, outcomes.rows, confidences, figures.values);
  parallel_for(3, 0, [&](std::size_t third) {
    if (third == 0) figures.calibration = calibration(confidences, figures.values["ece"]);
    if (third == 1) figures.coverage = coverage_of(outcomes, confidences, abstention);
    if (third == 2) figures.floor = floor_effect(outcomes, abstention);
  });
  return figures;
}

}  // namespace assay
