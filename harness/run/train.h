#pragma once

#include <cstddef>
#include <string>

#include "classifiers/registry.h"
#include "corpus/formats/read_corpus.h"
#include "corpus/tools/prepare.h"

namespace assay {

struct TrainOptions {
  std::string corpus = default_corpus;
  std::string task;  // Empty: chosen by the labels.
  std::string abstain;
  ReadOptions reading;
  Path output;
  bool keep_leaks = false;
};

struct TrainedModel {
  std::string classifier;
  Path path;
  std::size_t bytes = 0;
  std::string task;
  std::size_t cases = 0;
  std::size_t labels = 0;
  std::size_t left_out = 0;        // Test and validation cases.
  std::size_t leaks_left_out = 0;  // Training cases that copy those.
  Usage usage;
  Identity identity;
  Identity findings;
};

// Trains on the corpus's training side, as `eval` would, and writes the model file. `context` is
// complete but for its task.
TrainedModel train_model(const TrainOptions& options, const Spec& spec, const Registry& registry,
                         Context context);

}  // namespace assay
