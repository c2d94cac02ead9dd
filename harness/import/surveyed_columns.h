#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "corpus/formats/records.h"
#include "corpus/formats/row_shaper.h"
#include "harness/store/prediction_columns.h"

namespace assay {

enum class ScoreScale { chances, weights, logits };  // Weights are chances that do not sum to 1.

// What names alone cannot tell of a table of predictions, found by reading it beforehand.
struct SurveyedColumns {
  std::map<std::string, Column, std::less<>> by_name;
  std::string lone_score;    // A column of predictions that holds scores.
  std::string like_answers;  // With no column of predictions, a slice whose values could be them.
  std::string other_label;   // If one column speaks for two labels, the one that it is not of.
  ScoreScale scale = ScoreScale::chances;
  LabelMap other_names;      // Of the labels, such as their ids.
  bool has_sets = false;     // Then each label's score stands alone.
  bool is_of_a_run = false;  // Then every value is as assay wrote it, and nothing was surveyed.

  bool names_scores(std::string_view chosen) const {
    return std::ranges::count(by_name, column_key(chosen),
                              [](const auto& entry) { return column_key(entry.first); }) > 0;
  }

  // With the user's choice of columns applied.
  Column column(std::string_view name, const PredictionFileOptions& options) const;
};

// For a reader of predictions from its first row, or from a later one.
RowShaper prediction_shaper(const std::string& file, const PredictionFileOptions& options);

// Reads the file from its start, for as long as the function says true.
using EachRecord = std::function<void(const std::function<bool(const Record&)>&)>;

// Which columns hold the gold label and the answer. Refuses two that disagree.
SurveyedColumns survey_answers(const EachRecord& each_record, const std::string& file,
                               const PredictionFileOptions& options);

// Adds those that hold scores: `p_spam`, `spam`, `0` or `y_score` may be anything until the labels
// and the values are known.
void survey_scores(const EachRecord& each_record, const std::string& file,
                   const PredictionFileOptions& options, SurveyedColumns& columns);

}  // namespace assay
