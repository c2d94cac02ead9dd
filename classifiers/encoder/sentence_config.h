#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "classifiers/encoder/encoder.h"
#include "classifiers/encoder/model_files.h"

namespace assay {

// How a model's own files say that its encoder is to be used.
struct SentenceConfig {
  Pooling pooling = Pooling::mean;
  std::optional<std::size_t> max_tokens;  // With [CLS] and [SEP].
  bool lower_case = false;                // Whatever the tokeniser says.
  std::optional<std::string> prompt;
  bool pools_the_prompt = true;
  std::string encoder_settings;  // What config.json adds to the weights.
};

// Refuses another architecture, pooling or module, without asking for the weights.
SentenceConfig read_sentence_config(const ModelFiles& files);

}  // namespace assay
