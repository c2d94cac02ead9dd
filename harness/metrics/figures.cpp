#include "harness/metrics/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "harness/metrics/bootstrap.h"
#include "harness/metrics/shares.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t fewest_units = 30;
constexpr std::size_t fewest_cases_a_label = 10;

Resampler resampler_of_units(const Outcomes& outcomes, std::span<const ConfusionCell> cells) {
  std::vector<CellRow> rows;
  rows.reserve(outcomes.rows.size());
  for (const Outcome& row : outcomes.rows) {
    const auto cell = std::ranges::lower_bound(
        cells, std::pair(row.gold, row.predicted), {},
        [](const ConfusionCell& other) { return std::pair(other.gold, other.predicted); });
    rows.push_back({row.unit, static_cast<std::uint32_t>(cell - cells.begin())});
  }
  return {std::move(rows), cells.size()};
}

// With `counts` in place of the cells' own. It runs once a draw, so it adds a gold label at a time.
Margins margins_of(const Outcomes& outcomes, std::span<const ConfusionCell> cells,
                   std::span<const std::int64_t> counts) {
  Margins margins(outcomes.labels.size(), outcomes.class_count);
  std::vector<std::int64_t> predicted(outcomes.labels.size());
  for (std::size_t at = 0; at < cells.size();) {
    const LabelId gold = cells[at].gold;
    std::int64_t total = 0;
    for (; at < cells.size() && cells[at].gold == gold; ++at) {
      total += counts[at];
      predicted[cells[at].predicted] += counts[at];
      if (cells[at].predicted == gold) margins.right[gold] = counts[at];
    }
    margins.gold[gold] = total;
    margins.total += total;
  }
  std::ranges::copy(predicted, margins.predicted.begin());
  return margins;
}

std::vector<Estimate> bootstrap(const Outcomes& outcomes, std::span<const ConfusionCell> cells,
                                std::uint64_t seed) {
  std::vector<std::int64_t> observed;
  for (const ConfusionCell& cell : cells) observed.push_back(cell.count);
  const Resampler resampler =
      outcomes.clustered() ? resampler_of_units(outcomes, cells) : Resampler(observed);
  return bootstrap_intervals(resampler, observed, seed, [&](std::span<const std::int64_t> counts) {
    return figures_of_counts(margins_of(outcomes, cells, counts));
  });
}

// Where each row is a unit of its own, the margins are all that a share needs.
Estimate overall_accuracy(const Outcomes& outcomes, const Margins& margins) {
  if (!outcomes.clustered()) {
    return wilson_interval(std::reduce(margins.right.begin(), margins.right.end()), margins.total);
  }
  const auto trial_of = [&](std::size_t at) { return Trial{0, outcomes.rows[at].right()}; };
  return shares(outcomes, 1, trial_of).front().estimate();
}

// The share that is right among the rows with each `label`, of which there are `totals`.
std::vector<Estimate> right_by(const Outcomes& outcomes, LabelId Outcome::* label,
                               const Margins& margins, std::span<const double> totals) {
  const auto trial_of = [&](std::size_t at) {
    return Trial{outcomes.rows[at].*label, outcomes.rows[at].right()};
  };
  std::vector<Proportion> by_units;
  if (outcomes.clustered()) by_units = shares(outcomes, totals.size(), trial_of);
  std::vector<Estimate> estimates(totals.size());
  for (LabelId id = 0; id < totals.size(); ++id) {
    estimates[id] =
        by_units.empty() ? wilson_interval(margins.right[id], totals[id]) : by_units[id].estimate();
  }
  return estimates;
}

std::vector<ClassFigures> class_figures(const Outcomes& outcomes, const Margins& margins,
                                        std::span<const Estimate> f1s) {
  const auto precision = right_by(outcomes, &Outcome::predicted, margins, margins.predicted);
  const auto recall = right_by(outcomes, &Outcome::gold, margins, margins.gold);
  std::vector<ClassFigures> classes;
  for (LabelId label = 0; label < outcomes.class_count; ++label) {
    if (margins.predicted[label] + margins.gold[label] == 0) continue;
    classes.push_back({outcomes.labels[label], precision[label], recall[label], f1s[label],
                       static_cast<std::size_t>(margins.gold[label])});
  }
  return classes;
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
                         accuracy[value].estimate()});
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

std::vector<std::string> small_sample_warnings(const Outcomes& outcomes, const Margins& margins) {
  std::vector<std::string> warnings;
  if (outcomes.unit_count < fewest_units) {
    const bool grouped = outcomes.unit_count < outcomes.case_count;
    warnings.push_back(fmt::format("only {}: under {}, the intervals are rough",
                                   counted(outcomes.unit_count, grouped ? "group" : "case"),
                                   fewest_units));
  }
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

Figures figures_of_labels(const Outcomes& outcomes, std::uint64_t seed) {
  std::vector<ConfusionCell> cells = confusion_cells(outcomes.rows);
  Margins margins(outcomes.labels.size(), outcomes.class_count);
  for (const ConfusionCell& cell : cells) margins.add(cell.gold, cell.predicted, cell.count);
  const std::vector<Estimate> resampled = bootstrap(outcomes, cells, seed);
  FigureValues values;
  const std::span<const Estimate> f1s = take_figures_of_counts(resampled, values);
  values.set("accuracy", overall_accuracy(outcomes, margins));  // A share has an exact interval.
  const bool has_errors = outcomes.labels.back() == error_column;
  Figures figures{
      .rows = outcomes.rows.size(),
      .cases = outcomes.case_count,
      .units = outcomes.unit_count,
      .errors = has_errors ? static_cast<std::size_t>(margins.predicted.back()) : 0,
      .values = std::move(values),
      .classes = class_figures(outcomes, margins, f1s),
      .labels = outcomes.labels,
      .confusion = std::move(cells),
      .slices = slice_figures(outcomes),
      .warnings = small_sample_warnings(outcomes, margins),
  };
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

Figures compute_figures(const Outcomes& outcomes, std::uint64_t seed,
                        std::optional<LabelId> abstention) {
  Figures figures;
  std::vector<Confidence> confidences;
  parallel_for(2, 0, [&](std::size_t half) {
    if (half == 0) confidences = sorted_confidences(outcomes.rows);
    if (half == 1) figures = figures_of_labels(outcomes, seed);
  });
  parallel_for(3, 0, [&](std::size_t third) {
    if (third == 0) figures.calibration = calibration(outcomes, confidences);
    if (third == 1) figures.coverage = coverage_of(outcomes, confidences, abstention);
    if (third == 2) add_figures_of_confidences(outcomes.rows, confidences, figures.values);
  });
  return figures;
}

}  // namespace assay
