#pragma once

#include <cstddef>
#include <vector>

#include "classifiers/encoder/weights.h"
#include "support/numerics/kernels/kernels.h"

namespace assay {

// softmax(Q K' / sqrt(head width)) V for each head. A panel of queries at a time stands as columns,
// so that the softmax runs down them with no mask, and the scores never leave the cache.
class SelfAttention {
 public:
  explicit SelfAttention(const EncoderWeights& weights);

  // For the first `wanted` tokens of one sequence. A row of `in` holds a token's query, key and
  // value. Rows are at LinearMap::stride_for their width.
  void apply(const float* in, std::size_t tokens, std::size_t wanted, float* out);

 private:
  void set_bias(std::size_t head, std::size_t tokens);
  void attend(const float* queries, std::size_t first, std::size_t count, float* out);

  const Kernels& kernels_;
  const Vectors& distance_bias_;
  std::size_t width_;
  std::size_t head_width_;
  std::size_t in_stride_;
  std::size_t out_stride_;
  std::vector<float> bias_;  // Of one head, by tokens + the query's place - the key's.
  std::vector<float> keys_;
  std::vector<PanelRow> values_;  // Panel after panel.
  std::vector<PanelRow> queries_;
  std::vector<PanelRow> scores_;
  std::vector<PanelRow> mixed_;
};

}  // namespace assay
