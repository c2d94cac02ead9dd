#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "harness/suite/suite.h"

// What every form of a suite's table has in common: its shape, and its words.
namespace assay {

// A classifier a row. The columns are the corpora, or with one corpus the sizes of its samples.
struct SuiteGrid {
  std::string title;  // Of the size, where there are several grids or it is not all cases.
  std::vector<std::string> classifiers;  // The best first.
  std::vector<const SuiteColumn*> columns;
  std::vector<std::string> column_titles;
  const Ranking* ranking = nullptr;  // If the columns are corpora.
};

std::vector<SuiteGrid> grids_of(const Suite& suite);

// "8 a label", "all cases".
std::string describe_size_of_draw(std::size_t per_label);

// Who leads, and whether that can be told from chance.
std::vector<std::string> suite_conclusion(const Suite& suite);

// For each corpus, what was scored and what was learnt from; then how the draws were made.
std::vector<std::string> suite_protocol(const Suite& suite, std::span<const RunSummary> runs);

// What the signed-rank tests found. Empty with one classifier.
std::string describe_rank_tests(const Ranking& ranking);

// What a cell's numbers are, and what the columns beside them are.
std::vector<std::string> suite_legend(const Suite& suite);

// The cells that are missing, failed or not ranked, each with its cause.
std::vector<std::string> suite_gaps(const Suite& suite, std::span<const RunSummary> runs);

// As it would be typed. Empty if the runs have no record of it.
std::string suite_command(const Suite& suite);

template <typename Test>
bool any_cell(const Suite& suite, const Test& test) {
  return std::ranges::any_of(suite.columns, [&](const SuiteColumn& column) {
    return std::ranges::any_of(column.cells, test);
  });
}

}  // namespace assay
