#pragma once

#include "harness/import/prediction_reader.h"
#include "harness/import/probability_columns.h"

namespace assay {

// What a column is for, by its name and the user's flags.
Column chosen_column(std::string_view name, const PredictionFileOptions& options);

// Reads each record of a table or of JSON as a prediction.
void read_prediction_rows(const EachRecord& each_record, const Path& file,
                          const PredictionFileOptions& options,
                          const ProbabilityColumns& probabilities,
                          const std::function<void(const Prediction&, std::size_t line)>& take);

}  // namespace assay
