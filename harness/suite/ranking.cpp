#include "harness/suite/ranking.h"

#include <algorithm>
#include <numeric>

#include "harness/compare/comparison.h"
#include "harness/metrics/paired_difference.h"
#include "harness/metrics/rank_tests.h"

namespace assay {
namespace {

using Columns = std::vector<const SuiteColumn*>;

// On each corpus. Empty unless it has a comparable cell on all.
std::vector<double> values_across(const Columns& columns, const std::string& classifier,
                                  const Figure& figure) {
  std::vector<double> values;
  for (const SuiteColumn* column : columns) {
    const SuiteCell* cell = column->cell_of(classifier);
    if (cell == nullptr || !cell->is_comparable || !cell->values[figure.name]) return {};
    values.push_back(cell->values[figure.name]->value);
  }
  return values;
}

WinCounts counts_against(const Columns& columns, const std::string& own, const std::string& rival) {
  WinCounts counts;
  for (const SuiteColumn* column : columns) {
    for (const CellComparison& test : column->comparisons) {
      if (std::minmax(test.a, test.b) != std::minmax(own, rival)) continue;
      const int outcome = test.b == own ? test.winner : -test.winner;
      ++(outcome > 0 ? counts.wins : outcome < 0 ? counts.losses : counts.ties);
    }
  }
  return counts;
}

void add_rank_tests(const Columns& columns, const Figure& figure, Ranking& ranking) {
  std::vector<double> p_values;
  for (auto a = ranking.standings.begin(); a != ranking.standings.end(); ++a) {
    for (auto b = a + 1; b != ranking.standings.end(); ++b) {
      std::vector<double> leads = values_across(columns, a->classifier, figure);
      std::ranges::transform(leads, values_across(columns, b->classifier, figure), leads.begin(),
                             std::minus());
      const WinCounts counts = counts_against(columns, a->classifier, b->classifier);
      a->counts = {a->counts.wins + counts.wins, a->counts.ties + counts.ties,
                   a->counts.losses + counts.losses};
      b->counts = {b->counts.wins + counts.losses, b->counts.ties + counts.ties,
                   b->counts.losses + counts.wins};
      ranking.tests.push_back(
          {a->classifier, b->classifier, counts, p_values.emplace_back(signed_rank_p(leads))});
    }
  }
  for (std::size_t at = 0; const double p_holm : holm(p_values))
    ranking.tests[at++].p_holm = p_holm;
  ranking.corpora_needed =
      corpora_for_signed_ranks(std::max<std::size_t>(p_values.size(), 1), usual_alpha);
}

}  // namespace

const Standing* Ranking::standing_of(std::string_view classifier) const {
  const auto found = std::ranges::find(standings, classifier, &Standing::classifier);
  return found == standings.end() ? nullptr : &*found;
}

Ranking rank_across(const Suite& suite, std::size_t per_label) {
  const Figure& figure = *suite.figure;
  Columns columns;
  for (const SuiteColumn& column : suite.columns) {
    if (column.per_label == per_label) columns.push_back(&column);
  }
  const auto corpora = static_cast<double>(columns.size());
  Ranking ranking{.per_label = per_label, .corpora = columns.size()};
  std::vector<std::vector<double>> faults(columns.size());  // By corpus; the least ranks first.
  for (const SuiteCell& cell : columns.front()->cells) {
    const std::vector<double> values = values_across(columns, cell.classifier, figure);
    if (values.empty()) continue;
    ranking.standings.push_back(
        {cell.classifier, std::accumulate(values.begin(), values.end(), 0.0) / corpora});
    for (std::size_t at = 0; at < values.size(); ++at)
      faults[at].push_back(-figure.merit(values[at]));
  }
  for (const std::vector<double>& of_corpus : faults) {
    for (std::size_t at = 0; const double rank : ranks_of(of_corpus))
      ranking.standings[at++].mean_rank += rank;
  }
  for (Standing& standing : ranking.standings) standing.mean_rank /= corpora;
  std::ranges::stable_sort(ranking.standings, {}, [&](const Standing& standing) {
    return std::pair(standing.mean_rank, -figure.merit(standing.mean));
  });
  ranking.friedman_p = friedman_p(faults);
  add_rank_tests(columns, figure, ranking);
  return ranking;
}

}  // namespace assay
