#pragma once

#include <cstddef>
#include <span>

#include "harness/report/table.h"
#include "harness/score/summary.h"

namespace assay {

// The runs, the best first.
std::vector<const RunSummary*> ranked(std::span<const RunSummary> runs);

// A column for each of the figures, and a run's cells in them.

void add_figure_columns(Table& table, const FigureFilter& wanted);
void add_figure_cells(std::vector<Cell>& row, const FigureValues& values,
                      const FigureFilter& wanted);

Table leaderboard_table(std::span<const RunSummary> runs);

// Every class if there are at most `most`, else that many with the lowest F1.
Table class_table(const Figures& figures, std::size_t most);

// Rows are gold labels, numbered; the columns carry the same numbers.
Table confusion_table(const Figures& figures);

// For sets: what was missed, with what was given in its place.
Table substitutions_table(const Figures& figures, std::size_t most);

// For sets: of the labels, the `most` whose probabilities are furthest off.
Table label_calibration_table(const Figures& figures, std::size_t most);

Table confused_pairs_table(const Figures& figures, std::size_t most);

// A bar a bin for its accuracy, with a mark at the confidence that was stated.
Table reliability_table(const Calibration& calibration);

// Of a slice with more than `most` values, that many with the lowest accuracy.
Table slice_table(const Figures& figures, std::size_t most);

Table mistakes_table(const Totals& totals, std::size_t most);

}  // namespace assay
