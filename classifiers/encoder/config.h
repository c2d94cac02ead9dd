#pragma once

#include <cstddef>

#include "support/io/files.h"

namespace assay {

struct BertConfig {
  std::size_t layers = 0;
  std::size_t width = 0;
  std::size_t heads = 0;
  std::size_t feed_forward_width = 0;
  std::size_t vocabulary_size = 0;
  std::size_t positions = 0;
  std::size_t token_types = 0;
  float epsilon = 0;
};

// Reads a model's config.json. Anything but a plain BERT encoder is an Error.
BertConfig read_bert_config(const Path& path);

}  // namespace assay
