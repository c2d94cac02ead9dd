#pragma once

#include <cstddef>
#include <string>

#include "classifiers/encoder/architectures.h"
#include "support/io/files.h"

namespace assay {

struct EncoderConfig {
  const Architecture* architecture = nullptr;
  std::size_t layers = 0;
  std::size_t width = 0;
  std::size_t heads = 0;
  std::size_t feed_forward_width = 0;
  std::size_t vocabulary_size = 0;
  std::size_t positions = 0;
  std::size_t first_position = 0;  // If it is not 0, the one before is the padding token's.
  std::size_t token_types = 0;
  float epsilon = 0;

  std::size_t max_tokens() const { return positions - first_position; }

  // What it adds to the weights, for a model's identity.
  std::string settings() const;
};

// Reads a model's config.json. What is not in the table of architectures is an Error.
EncoderConfig read_encoder_config(const Path& path);

}  // namespace assay
