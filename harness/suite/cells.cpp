#include "harness/suite/cells.h"

#include <fmt/core.h>

#include <algorithm>

#include "corpus/labels.h"
#include "harness/compare/comparison.h"
#include "harness/compare/corpora.h"
#include "harness/metrics/draws.h"
#include "harness/metrics/joined_labels.h"
#include "harness/metrics/paired_difference.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Draws = std::vector<const RunSummary*>;

// The draws as repeats of one run, which shows the error that the test cases alone give. Null if
// they are not on the same cases.
std::shared_ptr<const LoadedRun> as_repeats(const Draws& draws) {
  const LoadedRun& first = *draws.front()->rows;
  if (draws.size() == 1) return draws.front()->rows;
  std::vector<const Outcomes*> all;
  for (const RunSummary* draw : draws) all.push_back(&draw->rows->outcomes);
  const JoinedLabels joined(all);
  LoadedRun pooled{.source = first.source, .outcomes = joined.outcomes, .ids = first.ids};
  pooled.outcomes.case_count = first.outcomes.case_count;
  pooled.outcomes.unit_count = first.outcomes.unit_count;
  pooled.outcomes.is_weighted = first.outcomes.is_weighted;
  std::vector<std::uint32_t> repeats(first.outcomes.case_count);
  for (const RunSummary* draw : draws) {
    const std::optional<Pairing> pairing = pairing_if_related(*draw->rows, first);
    if (!pairing || pairing->cases_only_in_a + pairing->cases_only_in_b > 0) return nullptr;
    const std::vector<LabelId> id_of = joined.numbers_of(pairing->labels);
    for (const PairedRow& pair : pairing->rows) {
      Outcome row = first.outcomes.rows[pair.row_b];
      row.gold = id_of[pair.gold];
      row.predicted = row.raw = id_of[pair.a];
      row.repeat = repeats[row.item]++;
      row.confidence = row.gold_probability = NAN;
      pooled.outcomes.rows.push_back(row);
    }
  }
  return std::make_shared<const LoadedRun>(std::move(pooled));
}

// A cell's runs, apart and together.
struct CellRuns {
  Draws draws;
  std::shared_ptr<const LoadedRun> pooled;

  const LoadedRun& first() const { return *draws.front()->rows; }

  // Empty unless every draw has the figure.
  std::vector<double> values_of(const Figure& figure,
                                double Estimate::* part = &Estimate::value) const {
    std::vector<double> values;
    for (const RunSummary* draw : draws) {
      const std::optional<Estimate> value = draw->figures.values[figure.name];
      if (!value) return {};
      values.push_back((*value).*part);
    }
    return values;
  }
};

void add_means(const CellRuns& runs, SuiteCell& cell) {
  if (runs.draws.size() == 1) {
    cell.values = runs.draws.front()->figures.values;
    return;
  }
  cell.values = FigureValues(runs.draws.front()->figures.values.traits());
  const FigureValues pooled =
      runs.pooled ? compute_figures(runs.pooled->outcomes).values : FigureValues();
  const std::optional<RunRecord>& record = runs.first().source.record;
  for (const Figure& figure : figure_table()) {
    if (runs.values_of(figure).empty()) continue;
    const DrawSpread spread = spread_between(runs.values_of(figure));
    // A draw's own interval is wider than that of the mean, and serves where there is no other.
    const Estimate own{spread.mean, spread_between(runs.values_of(figure, &Estimate::low)).mean,
                       spread_between(runs.values_of(figure, &Estimate::high)).mean};
    const bool is_estimated = record && record->settings.limit && figure.name != "accuracy";
    cell.values.set(figure.name,
                    over_draws(spread, is_estimated ? own : pooled[figure.name].value_or(own),
                               figure.lowest, figure.exceeds_one ? INFINITY : 1));
    cell.sds.emplace(figure.name, spread.sd.value_or(0));
  }
}

void add_costs(const Draws& draws, SuiteCell& cell) {
  const auto add = [&](std::optional<double>& mean, std::optional<double> part) {
    mean = mean && part ? std::optional(*mean + *part / static_cast<double>(draws.size()))
                        : std::nullopt;
  };
  cell.cost_usd = cell.seconds = 0;
  for (const RunSummary* draw : draws) {
    const Usage& usage = draw->totals.usage;
    const std::optional<RunRecord>& record = draw->source.record;
    add(cell.cost_usd,
        usage.full_cost_usd || usage.cached_replies > 0 ? usage.full_cost_usd : usage.cost_usd);
    add(cell.seconds, record ? std::optional(record->seconds) : std::nullopt);
  }
}

bool have_the_same_cases(const LoadedRun& a, const LoadedRun& b) {
  if (!have_equal_labels(a, b)) return false;
  if (a.ids.size() == 0 || b.ids.size() == 0) return true;
  const std::optional<Pairing> pairing = pairing_if_related(a, b);
  // Two programs may name the same cases differently.
  if (!pairing) return share_texts(a, b);
  return pairing->cases_only_in_a == 0 && pairing->gold_changes.empty();
}

// The column's cases are those that most of its cells have.
void mark_comparable(std::span<const CellRuns> runs, SuiteColumn& column) {
  const auto agreement = [&](const CellRuns& cell) {
    const auto agrees = [&](const CellRuns& other) {
      return have_equal_labels(cell.first(), other.first());
    };
    return std::pair(std::ranges::count_if(runs, agrees), cell.first().outcomes.case_count);
  };
  const CellRuns& usual = *std::ranges::max_element(runs, {}, agreement);
  for (std::size_t at = 0; at < runs.size(); ++at) {
    const auto is_whole = [&](const RunSummary* draw) {
      return draw->figures.cases == usual.first().outcomes.case_count;
    };
    column.cells[at].is_comparable = std::ranges::all_of(runs[at].draws, is_whole) &&
                                     !unfit_for(Purpose::compare, runs[at].first()) &&
                                     have_the_same_cases(runs[at].first(), usual.first());
  }
}

std::optional<CellComparison> test_cells(const CellRuns& a, const CellRuns& b,
                                         const Figure& figure) {
  const std::vector<double> before = a.values_of(figure);
  const std::vector<double> after = b.values_of(figure);
  if (!a.pooled || !b.pooled || before.empty() || after.empty()) return std::nullopt;
  const std::optional<Pairing> pairing = pairing_if_related(*a.pooled, *b.pooled);
  if (!pairing) return std::nullopt;
  const DrawSpread spread = spread_of_difference(before, after);
  const Estimate by_cases = paired_figure(*pairing, figure);
  const double span = figure.exceeds_one ? INFINITY : 1 - figure.lowest;
  CellComparison test{.difference = over_draws(spread, by_cases, -span, span),
                      .p_value = p_over_draws(spread, by_cases)};
  if (figure.name == "accuracy" || &figure == &pairing->leader()) {
    const double exact =
        (figure.name == "accuracy" ? pairing->overall : pairing->leading()).p_two_sided();
    test.p_value = spread.variance_of_mean > 0 ? std::max(test.p_value, exact) : exact;
  }
  return test;
}

void compare_cells(std::span<const CellRuns> runs, const Figure& figure, SuiteColumn& column) {
  std::vector<double> p_values;
  for (std::size_t a = 0; a < runs.size(); ++a) {
    for (std::size_t b = a + 1; b < runs.size(); ++b) {
      if (!column.cells[a].is_comparable || !column.cells[b].is_comparable) continue;
      std::optional<CellComparison> test = test_cells(runs[a], runs[b], figure);
      if (!test) continue;
      test->a = column.cells[a].classifier;
      test->b = column.cells[b].classifier;
      p_values.push_back(test->p_value);
      column.comparisons.push_back(std::move(*test));
    }
  }
  for (std::size_t at = 0; const double p_holm : holm(p_values)) {
    CellComparison& test = column.comparisons[at++];
    test.p_holm = p_holm;
    if (p_holm < usual_alpha) test.winner = figure.merit(test.difference.value) > 0 ? 1 : -1;
  }
}

void mark_best(const Figure& figure, SuiteColumn& column) {
  const auto merit = [&](const SuiteCell& cell) -> double {
    const std::optional<Estimate> value = cell.values[figure.name];
    return cell.is_comparable && value ? figure.merit(value->value) : -INFINITY;
  };
  const SuiteCell& best = *std::ranges::max_element(column.cells, {}, merit);
  if (std::ranges::count(column.cells, true, &SuiteCell::is_comparable) < 2) return;
  for (SuiteCell& cell : column.cells) {
    cell.is_best = std::isfinite(merit(cell)) && merit(cell) == merit(best);
    for (const CellComparison& test : column.comparisons) {
      if (&cell != &best &&
          std::minmax(test.a, test.b) == std::minmax<std::string>(cell.classifier, best.classifier))
        cell.tied_with_best = test.winner == 0;
    }
  }
}

}  // namespace

const Figure& figure_for_table(const std::string& name) {
  std::vector<std::string> names;
  for (const Figure& figure : figure_table()) {
    if (!figure.is_of_counts()) continue;
    if (figure.name == name) return figure;
    if (find_figure(figure.name) == &figure) names.emplace_back(figure.name);
  }
  throw Error(fmt::format("\"{}\" is no figure to rank by", name), {suggest(name, names)});
}

void fill_column(std::span<const RunSummary> runs, const Figure& figure, SuiteColumn& column) {
  std::vector<CellRuns> by_cell;
  for (SuiteCell& cell : column.cells) {
    CellRuns& own = by_cell.emplace_back();
    for (const std::size_t at : cell.runs) own.draws.push_back(&runs[at]);
    own.pooled = as_repeats(own.draws);
    add_means(own, cell);
    add_costs(own.draws, cell);
  }
  mark_comparable(by_cell, column);
  compare_cells(by_cell, figure, column);
  mark_best(figure, column);
}

}  // namespace assay
