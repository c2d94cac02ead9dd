#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "support/io/files.h"
#include "support/numerics/kernels/kernels.h"
#include "support/numerics/vectors.h"
#include "support/progress.h"

namespace assay {

// With [CLS] and [SEP].
using TokenIds = std::vector<std::int32_t>;

enum class Pooling { mean, first_token };

struct BertWeights;

// The BERT forward pass, with the shapes of a folder's config.json and the weights of its
// model.safetensors. Another architecture or a damaged file is an Error.
class BertEncoder {
 public:
  explicit BertEncoder(const Path& folder, const Kernels& kernels = fastest_kernels());
  ~BertEncoder();

  std::size_t dimensions() const;
  std::size_t max_positions() const;
  std::size_t vocabulary_size() const;

  // A pooled vector a sequence, not yet of unit length. It does not depend on the other sequences,
  // nor on the number of threads (0: every core).
  Vectors encode(std::span<const TokenIds> sequences, Pooling pooling, std::size_t threads,
                 const Progress& progress = ignore_progress) const;

 private:
  std::unique_ptr<const BertWeights> weights_;
};

}  // namespace assay
