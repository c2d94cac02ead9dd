#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "harness/store/prediction.h"
#include "harness/store/prediction_columns.h"
#include "support/io/files.h"

namespace assay {

// Streams a predictions file in JSON Lines, JSON or CSV. A prediction is valid only during the
// call that is given it.
void read_predictions(const Path& file, const PredictionFileOptions& options,
                      const std::function<void(const Prediction&, std::size_t line)>& take);

}  // namespace assay
