#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "classifiers/encoder/encoder.h"
#include "classifiers/encoder/model_files.h"
#include "classifiers/tokenisers/tokeniser.h"
#include "support/io/file_digests.h"

namespace assay {

// What a SPEC says of a model that runs in this process.
struct EncoderOptions {
  std::optional<std::size_t> window;  // In tokens, in place of the model's own limit.
  Precision precision = Precision::sixteen_bits;
  std::size_t threads = 0;
};

// A tokeniser, and the encoder that it belongs to.
struct TextEncoder {
  TextEncoder(const ModelFiles& files, Vocabulary vocabulary, const EncoderOptions& options,
              FileDigests& digests, std::optional<std::size_t> own_window = {});

  Tokeniser tokeniser;
  std::string weights_digest;
  Encoder encoder;
  std::size_t window;  // The most tokens read at once, with the special ones.
  std::size_t threads;
};

}  // namespace assay
