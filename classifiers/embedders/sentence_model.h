#pragma once

#include <memory>
#include <optional>
#include <string>

#include "classifiers/embedders/embedder.h"
#include "classifiers/encoder/model_files.h"
#include "support/io/file_digests.h"
#include "support/numerics/kernels/kernels.h"

namespace assay {

struct SentenceOptions {
  std::optional<std::string> prefix;  // In place of the model's own.
  std::optional<std::size_t> window;  // Likewise, in tokens.
  Precision precision = Precision::sixteen_bits;
  std::size_t threads = 0;
};

// A BERT sentence model, run in this process as sentence-transformers would run it.
std::unique_ptr<Embedder> load_sentence_model(const ModelFiles& files,
                                              const SentenceOptions& options, FileDigests& digests);

}  // namespace assay
