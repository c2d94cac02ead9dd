#pragma once

#include <memory>

#include "corpus/formats/label_reading.h"
#include "harness/import/prediction_reader.h"

namespace assay {

struct Relabelling {
  LabelReading reading;
  LabelMap names;  // For those of probabilities, which need be no row's label.

  // Whether any row would come out otherwise than by `label_key` alone.
  bool matters() const { return !names.empty() || reading.changes_any(); }
};

// `sink`, with the labels that the options have settled, and without the rows that have none.
std::unique_ptr<PredictionSink> relabelled(std::unique_ptr<PredictionSink> sink,
                                           const PredictionFileOptions& options);

}  // namespace assay
