#pragma once

#include <memory>

#include "harness/import/prediction_reader.h"
#include "harness/import/surveyed_columns.h"

namespace assay {

// Reads each record of a table or of JSON as a prediction, and adds those that are empty to
// `blank_answers`.
std::unique_ptr<PieceReader> prediction_row_reader(const Path& file,
                                                   const PredictionFileOptions& options,
                                                   const SurveyedColumns& surveyed,
                                                   std::unique_ptr<PredictionSink> sink,
                                                   std::size_t& blank_answers);

}  // namespace assay
