#include "harness/metrics/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "harness/metrics/shares.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t fewest_units = 30;
constexpr std::size_t fewest_cases_a_label = 10;

AnswerTable answer_table(const Outcomes& outcomes, std::span<const ConfusionCell> cells) {
  AnswerTable table{outcomes.labels, outcomes.class_count};
  for (const ConfusionCell& cell : cells)
    table.cells.push_back({cell.gold, {cell.predicted}, cell.count});
  if (!outcomes.clustered()) return table;
  for (const Outcome& row : outcomes.rows) {
    const auto cell = std::ranges::lower_bound(
        cells, std::pair(row.gold, row.predicted), {},
        [](const ConfusionCell& other) { return std::pair(other.gold, other.predicted); });
    table.rows.push_back({row.unit, static_cast<std::uint32_t>(cell - cells.begin())});
  }
  return table;
}

// Where each row is a unit of its own, the margins are all that a share needs.
Estimate overall_accuracy(const Outcomes& outcomes, const Margins& margins) {
  if (!outcomes.clustered()) {
    return wilson_interval(std::reduce(margins.right.begin(), margins.right.end()), margins.total);
  }
  const auto trial_of = [&](std::size_t at) { return Trial{0, outcomes.rows[at].right()}; };
  return shares(outcomes, 1, trial_of).front().estimate();
}

// The share that is right among the rows that count for each label, of which there are `totals`.
std::vector<Estimate> right_by(const Outcomes& outcomes, const Margins& margins,
                               std::span<const double> totals,
                               const std::function<Trial(const Outcome&)>& trial_of) {
  std::vector<Proportion> by_units;
  if (outcomes.clustered())
    by_units = shares(outcomes, totals.size(),
                      [&](std::size_t at) { return trial_of(outcomes.rows[at]); });
  std::vector<Estimate> estimates(totals.size());
  for (LabelId id = 0; id < totals.size(); ++id) {
    estimates[id] = by_units.empty() ? part_interval(margins.right[id], totals[id])
                                     : by_units[id].estimate_of_part();
  }
  return estimates;
}

std::vector<ClassFigures> class_figures(const Outcomes& outcomes, const Margins& margins) {
  const auto precision = right_by(outcomes, margins, margins.predicted, [](const Outcome& row) {
    return Trial{row.predicted, row.right()};
  });
  const auto recall = right_by(outcomes, margins, margins.gold, [](const Outcome& row) {
    return Trial{row.gold, row.right()};
  });
  // F1 is 2J / (1 + J), where J is the share that is right of the rows with the label on either
  // side.
  std::vector<double> either(margins.gold.size());
  for (LabelId id = 0; id < either.size(); ++id)
    either[id] = margins.gold[id] + margins.predicted[id] - margins.right[id];
  const auto jaccard = right_by(outcomes, margins, either, [](const Outcome& row) {
    return row.right() ? Trial{row.gold, true} : Trial{row.gold, false, row.predicted};
  });
  const auto as_f1 = [](double share) { return 2 * share / (1 + share); };
  std::vector<ClassFigures> classes;
  for (LabelId label = 0; label < outcomes.class_count; ++label) {
    if (either[label] == 0) continue;
    classes.push_back({outcomes.labels[label],
                       precision[label],
                       recall[label],
                       {f1(margins, label), as_f1(jaccard[label].low), as_f1(jaccard[label].high)},
                       static_cast<std::size_t>(margins.gold[label])});
  }
  return classes;
}

FloorEffect floor_effect(const Outcomes& outcomes, std::optional<LabelId> abstention) {
  FloorEffect effect;
  std::size_t answered = 0;
  std::size_t right = 0;
  for (const Outcome& row : outcomes.rows) {
    const bool abstained =
        row.raw >= outcomes.class_count || (row.raw == abstention && !row.has_confidence());
    const bool floored = row.predicted != row.raw || row.confidence < outcomes.floor;
    if (floored) ++effect.floored;
    if (!floored && !abstained) ++answered;
    if (row.raw_right()) ++right;
  }
  effect.answered = ratio_or_zero(answered, outcomes.rows.size());
  const auto trial_of = [&](std::size_t at) { return Trial{0, outcomes.rows[at].raw_right()}; };
  effect.accuracy_before = outcomes.clustered() ? shares(outcomes, 1, trial_of).front().estimate()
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
      figures.push_back({column.name, column.values[value],
                         static_cast<std::size_t>(accuracy[value].trials()),
                         accuracy[value].estimate_of_part()});
    }
  }
  std::ranges::sort(figures, {},
                    [](const SliceFigures& slice) { return std::tie(slice.slice, slice.value); });
  return figures;
}

std::vector<double> cases_by_label(const Outcomes& outcomes, const Margins& margins) {
  if (outcomes.case_count == outcomes.rows.size()) return margins.gold;
  std::vector<bool> seen(outcomes.case_count);
  std::vector<double> cases(outcomes.class_count);
  for (const Outcome& row : outcomes.rows) {
    if (!seen[row.item]) ++cases[row.gold];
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
  std::vector<std::string> invented;
  for (LabelId label = 0; label < outcomes.class_count; ++label) {
    if (margins.gold[label] == 0 && margins.predicted[label] > 0)
      invented.push_back(outcomes.labels[label]);
  }
  if (10 * invented.size() >= outcomes.class_count)
    warnings.push_back("macro F1 counts a 0 for each answer that is no case's gold label: " +
                       join_some(invented, 5));
  if (std::ranges::max(margins.gold) == margins.total)
    warnings.emplace_back(
        "only one gold label: too few for an interval of macro F1, MCC and the like");
  const std::vector<double> cases = cases_by_label(outcomes, margins);
  std::vector<std::string> scarce;
  for (LabelId label = 0; label < cases.size(); ++label) {
    if (cases[label] == 0 || cases[label] >= fewest_cases_a_label) continue;
    scarce.push_back(fmt::format("{} ({:.0f})", outcomes.labels[label], cases[label]));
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
  Margins margins(outcomes.labels.size(), outcomes.class_count);
  for (const ConfusionCell& cell : cells) margins.add(cell.gold, cell.predicted, cell.count);
  FigureValues values = count_figures(answer_table(outcomes, cells), sampled_from).values;
  values.set("accuracy", overall_accuracy(outcomes, margins));  // A share has an exact interval.
  const bool has_errors = outcomes.labels.back() == error_column;
  Figures figures{
      .rows = outcomes.rows.size(),
      .cases = outcomes.case_count,
      .units = outcomes.unit_count,
      .errors = has_errors ? static_cast<std::size_t>(margins.predicted.back()) : 0,
      .values = std::move(values),
      .classes = class_figures(outcomes, margins),
      .labels = outcomes.labels,
      .confusion = std::move(cells),
      .slices = slice_figures(outcomes),
      .warnings = small_sample_warnings(outcomes),
      .label_warnings = scarce_label_warnings(outcomes, margins),
  };
  const auto commonest = std::ranges::max_element(margins.gold);
  figures.majority = {outcomes.labels[commonest - margins.gold.begin()],
                      *commonest / margins.total};
  if (const std::size_t held = gold_labels(figures).size(); held < sampled_from.size()) {
    figures.label_warnings.push_back(fmt::format(
        "the sample has {} of {} labels; means over labels take the rest to do as its scarcest do",
        held, sampled_from.size()));
  }
  drop_unused_labels(margins, figures);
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
  add_figures_of_confidences(outcomes.rows, confidences, figures.values);
  parallel_for(3, 0, [&](std::size_t third) {
    if (third == 0) figures.calibration = calibration(confidences, figures.values["ece"]);
    if (third == 1) figures.coverage = coverage_of(outcomes, confidences, abstention);
    if (third == 2) figures.floor = floor_effect(outcomes, abstention);
  });
  return figures;
}

}  // namespace assay
