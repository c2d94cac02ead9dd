#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/metrics/figure_table.h"
#include "harness/metrics/jackknife.h"

// The figures of counts with their intervals: of one run, or as differences between two.
namespace assay {

// The rows with one gold label and the same answers.
struct AnswerCell {
  LabelId gold = 0;
  std::array<LabelId, 2> answers{};  // A run's; of a pair, the second's and then the first's.
  std::int64_t count = 0;
};

struct AnswerTable {
  Classes classes;
  bool is_pair = false;
  std::vector<AnswerCell> cells;
  std::vector<CellRow> rows;  // Empty if each row is a unit, of weight 1.
};

// How many cases of each label a sample was drawn from.
using SampledLabels = std::map<std::string, std::size_t>;

struct CountFigures {
  FigureValues values;
  std::vector<Estimate> f1s;  // Of a pair: the difference for each class.
};

// Where a sample lacks labels of `sampled_from`, the values are estimates for all of those.
CountFigures count_figures(AnswerTable table, const SampledLabels& sampled_from = {});

}  // namespace assay
