#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "harness/store/prediction.h"
#include "harness/store/prediction_columns.h"
#include "support/io/files.h"

namespace assay {

// Takes the predictions of one piece of a file after another, as a `PieceReader` takes its rows.
class PredictionSink {
 public:
  virtual ~PredictionSink() = default;

  virtual void start() = 0;

  // The prediction is valid only during the call.
  virtual void add(const Prediction& prediction, std::size_t line) = 0;
  virtual void finish() = 0;

  // If not, a row may come with only those of its gold label and its answer.
  virtual bool needs_every_probability() const { return true; }
};

using TakePrediction = std::function<void(const Prediction&, std::size_t line)>;

// Streams a predictions file in JSON Lines, JSON or CSV, or another tool's log, to a sink on each
// core. Returns the other names that the file has for its labels.
LabelMap read_predictions(const Path& file, const PredictionFileOptions& options,
                          const std::function<std::unique_ptr<PredictionSink>()>& make_sink);

// The same to one function, in the order of the file.
void read_predictions(const Path& file, const PredictionFileOptions& options,
                      const TakePrediction& take);

// For a function that takes the rows in their order. It must outlive the sink.
std::unique_ptr<PredictionSink> ordered_sink(const TakePrediction& take);

}  // namespace assay
