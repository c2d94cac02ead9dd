#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/encoder/encoder.h"
#include "classifiers/encoder/model_files.h"

namespace assay {

struct DenseModule {
  std::string weights;  // The file, within the model's folder.
  DenseShape shape;
};

// How a model's own files say that its encoder is to be used.
struct SentenceConfig {
  Pooling pooling = Pooling::mean;
  std::vector<DenseModule> dense;
  std::optional<std::size_t> max_tokens;  // With the special tokens.
  bool lower_case = false;                // Whatever the tokeniser says.
  std::optional<std::string> prompt;
  bool pools_the_prompt = true;
};

// Refuses another architecture, pooling or module, without asking for the weights.
SentenceConfig read_sentence_config(const ModelFiles& files);

}  // namespace assay
