#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "classifiers/encoder/attention.h"
#include "classifiers/encoder/encoder.h"
#include "classifiers/encoder/weights.h"

namespace assay {

// One thread's way through the model, with the memory that it needs. The sequences of a batch lie
// end to end, a row a token: only attention needs to know where one ends.
class ForwardPass {
 public:
  ForwardPass(const EncoderWeights& weights, std::size_t most_tokens);

  // Writes the pooled vector of each sequence that `batch` names to its row of `out`.
  void run(std::span<const TokenSequence> sequences, std::span<const std::size_t> batch,
           Pooling pooling, Vectors& out);

 private:
  // Padded rows, each starting a cache line.
  class TokenRows {
   public:
    TokenRows(std::size_t rows, std::size_t width)
        : stride_(LinearMap::stride_for(width)), lines_(rows * stride_ / panel_width) {}

    float* operator[](std::size_t row) {
      return reinterpret_cast<float*>(lines_.data()) + row * stride_;
    }

   private:
    std::size_t stride_;
    std::vector<PanelRow> lines_;
  };

  void embed(const TokenSequence& sequence, std::size_t first_row);
  void feed_forward(const EncoderLayer& layer, std::size_t first_row, std::size_t rows);
  void add_update(const LayerNorm& norm, std::size_t first_row, std::size_t rows);
  void pool(std::size_t first_row, std::size_t rows, Pooling pooling, std::span<float> out);

  const EncoderWeights& weights_;
  SelfAttention attention_;
  TokenRows state_;
  TokenRows query_key_value_;
  TokenRows attended_;
  TokenRows expanded_;  // This and the next hold one block of rows.
  TokenRows update_;
  FixedRows rounded_;
};

}  // namespace assay
