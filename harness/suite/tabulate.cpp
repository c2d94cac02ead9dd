#include "harness/suite/tabulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/compare/comparison.h"
#include "harness/suite/cells.h"
#include "harness/suite/ranking.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Sources = std::span<const RunSource* const>;

std::size_t size_of_draw(const RunSource& run) {
  return run.record ? run.record->settings.per_label : 0;
}

bool learnt_nothing(const RunSource& run) {
  return run.record && run.record->settings.training.empty();
}

std::pair<double, std::size_t> seed_and_draw(const RunSource& run) {
  if (!run.record) return {parse_number(run.seed).value_or(0), 0};
  return {run.record->settings.seed, run.record->settings.draw};
}

bool is_another_draw(const RunSource& a, const RunSource& b) {
  if (a.method != b.method || a.record.has_value() != b.record.has_value()) return false;
  if (!a.record) return a.seed != b.seed;
  return seed_and_draw(a) != seed_and_draw(b) && method_key(*a.record) == method_key(*b.record);
}

void add_to_column(Sources runs, std::size_t at, SuiteColumn& column) {
  const RunSource& run = *runs[at];
  for (SuiteCell& cell : column.cells) {
    if (!std::ranges::all_of(cell.runs,
                             [&](std::size_t other) { return is_another_draw(run, *runs[other]); }))
      continue;
    cell.runs.push_back(at);
    std::ranges::stable_sort(cell.runs, {},
                             [&](std::size_t each) { return seed_and_draw(*runs[each]); });
    return;
  }
  const std::string& wanted = run.method.empty() ? run.classifier : run.method;
  std::string name = wanted;
  for (int number = 2; column.cell_of(name) != nullptr; ++number)
    name = fmt::format("{} #{}", wanted, number);
  column.cells.push_back({name, {at}});
}

// As their suite had them, else as they come.
std::vector<std::string> corpora_in_order(Sources runs) {
  std::vector<const RunSource*> firsts;
  for (const RunSource* run : runs) {
    if (std::ranges::count(firsts, run->corpus, &RunSource::corpus) == 0) firsts.push_back(run);
  }
  std::ranges::stable_sort(firsts, {}, [](const RunSource* run) {
    if (!run->record || run->record->corpora.empty()) return PTRDIFF_MAX;
    const std::vector<std::string>& listed = run->record->corpora;
    return std::ranges::find(listed, run->record->corpus.name) - listed.begin();
  });
  std::vector<std::string> corpora;
  corpora.reserve(firsts.size());
  for (const RunSource* run : firsts) corpora.push_back(run->corpus);
  return corpora;
}

struct AllCasesLast {
  bool operator()(std::size_t a, std::size_t b) const { return a - 1 < b - 1; }
};

// With no name, the one that leads for all of the runs, else accuracy.
const Figure& figure_to_rank_by(const std::string& name, std::span<const RunSummary> runs) {
  std::set<const Figure*> leaders;
  for (const RunSummary& run : runs) leaders.insert(&run.figures.values.leader());
  if (name.empty()) return leaders.size() == 1 ? **leaders.begin() : leading_figure(single_task);
  const Figure& figure = figure_for_table(name);
  const auto has_it = [&](const RunSummary& run) {
    return run.no_score || run.figures.values[name];
  };
  if (!runs.empty() && std::ranges::none_of(runs, has_it))
    throw Error(fmt::format("no run has the figure {}", name), {"see --kind and --abstain"});
  return figure;
}

// A mean of the draws that happen to be sound would flatter the classifier.
void set_aside_cells_with_no_score(std::span<const RunSummary> runs, Suite& suite) {
  for (SuiteColumn& column : suite.columns) {
    std::erase_if(column.cells, [&](const SuiteCell& cell) {
      if (has_failed(suite.failures, column.corpus, cell.classifier)) return true;
      const auto unfit = std::ranges::find_if(
          cell.runs, [&](std::size_t at) { return runs[at].no_score || !runs[at].rows; });
      if (unfit == cell.runs.end()) return false;
      const Unfit cause = runs[*unfit].no_score.value_or(Unfit{"it has no cases"});
      suite.failures.push_back({column.corpus, cell.classifier, cause.reason, {cause.mend}});
      return true;
    });
  }
  std::erase_if(suite.columns, [](const SuiteColumn& column) { return column.cells.empty(); });
}

}  // namespace

const SuiteCell* SuiteColumn::cell_of(std::string_view classifier) const {
  const auto found = std::ranges::find(cells, classifier, &SuiteCell::classifier);
  return found == cells.end() ? nullptr : &*found;
}

std::vector<std::string> Suite::corpora() const {
  std::vector<std::string> names;
  for (const SuiteColumn& column : columns) {
    if (names.empty() || names.back() != column.corpus) names.push_back(column.corpus);
  }
  return names;
}

std::vector<SuiteColumn> arrange(Sources runs) {
  std::vector<SuiteColumn> columns;
  for (const std::string& corpus : corpora_in_order(runs)) {
    std::set<std::size_t, AllCasesLast> sizes;
    for (const RunSource* run : runs) {
      if (run->corpus == corpus && !learnt_nothing(*run)) sizes.insert(size_of_draw(*run));
    }
    if (sizes.empty()) sizes.insert(0);
    for (const std::size_t size : sizes) {
      SuiteColumn& column = columns.emplace_back(SuiteColumn{corpus, size});
      for (std::size_t at = 0; at < runs.size(); ++at) {
        if (runs[at]->corpus == corpus &&
            (learnt_nothing(*runs[at]) || size_of_draw(*runs[at]) == size))
          add_to_column(runs, at, column);
      }
    }
  }
  return columns;
}

std::vector<SuiteColumn> arrange(std::span<const LoadedRun> runs) {
  std::vector<const RunSource*> sources;
  for (const LoadedRun& run : runs) sources.push_back(&run.source);
  return arrange(sources);
}

bool need_a_table(std::span<const SuiteColumn> columns) {
  if (columns.size() != 1) return !columns.empty();
  const std::vector<SuiteCell>& cells = columns.front().cells;
  return std::ranges::any_of(cells, [](const SuiteCell& cell) { return cell.runs.size() > 1; });
}

Results tabulate(std::vector<RunSummary> runs, const std::string& figure,
                 const std::optional<SuiteRecord>& record) {
  std::vector<const RunSource*> sources;
  sources.reserve(runs.size());
  for (const RunSummary& run : runs) sources.push_back(&run.source);
  Suite suite{
      .figure = &figure_to_rank_by(figure, runs), .columns = arrange(sources), .record = record};
  if (!record && !need_a_table(suite.columns)) {
    mark_ties(runs);
    return {std::move(runs)};
  }
  if (record) suite.failures = record->failures;
  set_aside_cells_with_no_score(runs, suite);
  parallel_for(suite.columns.size(), 0,
               [&](std::size_t at) { fill_column(runs, *suite.figure, suite.columns[at]); });
  std::set<std::size_t, AllCasesLast> sizes;
  for (const SuiteColumn& column : suite.columns) {
    sizes.insert(column.per_label);
    for (const SuiteCell& cell : column.cells) {
      if (cell.runs.size() == 1) runs[cell.runs.front()].tied_with_best = cell.tied_with_best;
    }
  }
  for (const std::size_t size : sizes) suite.rankings.push_back(rank_across(suite, size));
  return {std::move(runs), std::move(suite)};
}

}  // namespace assay
