#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "classifiers/encoder/config.h"
#include "support/io/files.h"
#include "support/numerics/kernels/kernels.h"
#include "support/numerics/vectors.h"
#include "support/progress.h"

namespace assay {

using TokenIds = std::vector<std::int32_t>;

// What the encoder reads at once: a text or a pair, with its special tokens.
struct TokenSequence {
  TokenIds ids;
  std::size_t second_type_from = SIZE_MAX;
};

enum class Pooling { mean, first_token, max };

struct EncoderWeights;

// The forward pass of the BERT family, with the shapes of a folder's config.json and the weights of
// its model.safetensors. Another architecture or a damaged file is an Error.
class Encoder {
 public:
  explicit Encoder(const Path& folder, const Kernels& kernels = fastest_kernels());
  ~Encoder();

  const EncoderConfig& config() const;
  const SafetensorsFile& file() const;

  // A pooled vector a sequence, not yet of unit length. It does not depend on the other sequences,
  // nor on the number of threads (0: every core).
  Vectors encode(std::span<const TokenSequence> sequences, Pooling pooling, std::size_t threads,
                 const Progress& progress = ignore_progress) const;

 private:
  std::unique_ptr<const EncoderWeights> weights_;
};

}  // namespace assay
