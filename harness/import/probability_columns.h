#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "corpus/formats/records.h"
#include "harness/store/prediction_columns.h"

namespace assay {

// The columns that hold probabilities, where names alone cannot tell: `p_spam`, `spam`, `0` or
// `y_score` may be anything until the labels and the values are known.
struct ProbabilityColumns {
  std::map<std::string, Column, std::less<>> by_name;
  std::string other_label;  // If one column speaks for two labels, the one that it is not of.
  std::string notice;       // What was assumed.
};

using ColumnOfName = std::function<Column(std::string_view name)>;
using EachRecord = std::function<void(const TakeRecord&)>;

// Whether a file that starts with this row needs the survey below.
bool may_hold_probability_columns(const Record& first, const ColumnOfName& column_of);

// `each_record` reads the file from its start.
ProbabilityColumns survey_probability_columns(const EachRecord& each_record,
                                              const ColumnOfName& column_of);

}  // namespace assay
