#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/score/summary.h"
#include "harness/store/suite_record.h"

namespace assay {

// A classifier on a corpus: one run, or several that differ in their draw or seed.
struct SuiteCell {
  std::string classifier;
  std::vector<std::size_t> runs;  // Places among the suite's.
  FigureValues values;            // Means, with intervals that count the draws and the cases.
  std::map<std::string, double, std::less<>> sds;
  std::optional<double> cost_usd;  // Of a run, with an empty cache.
  std::optional<double> seconds;
  bool is_comparable = true;  // Else its cases are not those of its column.
  bool is_best = false;
  std::optional<bool> tied_with_best;
};

// A paired test of two cells of a column.
struct CellComparison {
  std::string a;
  std::string b;
  Estimate difference;  // b's figure minus a's.
  double p_value = 1;
  double p_holm = 1;  // Across the column's pairs.
  int winner = 0;     // 1 for b, -1 for a, 0 for a tie.
};

// A corpus, with one size of training sample.
struct SuiteColumn {
  std::string corpus;
  std::size_t per_label = 0;  // 0 is all.
  std::vector<SuiteCell> cells;
  std::vector<CellComparison> comparisons;

  // Null if the classifier has none.
  const SuiteCell* cell_of(std::string_view classifier) const;
};

struct WinCounts {
  std::size_t wins = 0;
  std::size_t ties = 0;
  std::size_t losses = 0;
};

struct Standing {
  std::string classifier;
  double mean = 0;
  double mean_rank = 0;
  WinCounts counts;  // Against every other ranked classifier, on every corpus.
};

struct RankTest {
  std::string a;  // The one with the better mean rank.
  std::string b;
  WinCounts counts;  // a's.
  double p_value = 1;
  double p_holm = 1;
};

// Across the corpora, for one size. Only a classifier that has a comparable cell on each is ranked.
struct Ranking {
  std::size_t per_label = 0;
  std::size_t corpora = 0;
  std::vector<Standing> standings;  // The best mean rank first.
  std::vector<RankTest> tests;
  std::optional<double> friedman_p;
  std::size_t corpora_needed = 0;  // For any of the tests to be able to find a difference.

  bool has_enough_corpora() const { return corpora >= corpora_needed; }
  const Standing* standing_of(std::string_view classifier) const;
};

// What is not as it was in an earlier record of the suite.
struct SuiteChanges {
  Path earlier;
  std::map<Change, std::vector<std::string>> cells_by_change;

  // Whether more differs than the commit, the version and the servers' addresses.
  bool matter() const;
};

// Runs as a table of classifiers by corpora.
struct Suite {
  const Figure* figure = nullptr;  // That fills the table and ranks.
  std::vector<SuiteColumn> columns;
  std::vector<Ranking> rankings;  // By size, with all cases last.
  std::vector<CellFailure> failures;
  std::optional<SuiteRecord> record;
  std::optional<SuiteChanges> changes;

  // Each once, in the order of the columns.
  std::vector<std::string> corpora() const;
};

struct Results {
  std::vector<RunSummary> runs;
  std::optional<Suite> suite;  // If they are on several corpora, or have draws or seeds.
};

}  // namespace assay
