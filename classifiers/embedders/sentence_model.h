#pragma once

#include <memory>
#include <optional>
#include <string>

#include "classifiers/embedders/embedder.h"
#include "classifiers/embedders/text_encoder.h"

namespace assay {

// A sentence model, run in this process as sentence-transformers would run it. `prefix` is in place
// of the model's own.
std::unique_ptr<Embedder> load_sentence_model(const ModelFiles& files,
                                              const EncoderOptions& options,
                                              const std::optional<std::string>& prefix,
                                              FileDigests& digests);

}  // namespace assay
