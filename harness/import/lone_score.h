#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "harness/import/surveyed_columns.h"

namespace assay {

// A table's only column of scores. It is of the positive one of two labels, or of whichever label
// was predicted, or it is no score of the classifier's at all.
struct LoneScore {
  using Range = std::array<double, 2>;

  std::string name;
  Range range;
  bool has_fractions = false;
  std::map<std::string, Range> by_answer;  // Empty if the table has no predictions.
  std::vector<std::string> labels;
  bool has_confidences = false;  // In another column.
};

// Refuses if it cannot tell which label the score is of, or on what scale.
void read_lone_score(const LoneScore& score, const std::string& file,
                     const PredictionFileOptions& options, SurveyedColumns& columns);

}  // namespace assay
