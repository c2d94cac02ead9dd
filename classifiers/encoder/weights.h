#pragma once

#include <vector>

#include "classifiers/encoder/config.h"
#include "classifiers/encoder/safetensors.h"
#include "support/numerics/linear_map.h"

namespace assay {

// Both are padded.
struct LayerNorm {
  std::vector<float> gain;
  std::vector<float> bias;
};

struct EncoderLayer {
  LinearMap query_key_value;  // The three side by side.
  LinearMap attention_output;
  LayerNorm attention_norm;
  LinearMap expand;
  LinearMap contract;
  LayerNorm output_norm;
};

// A model's folder, made ready for `kernels`. The embeddings stay in the file, so that only the
// rows of tokens that occur are ever read.
struct EncoderWeights {
  EncoderWeights(const Path& folder, const Kernels& chosen);

  const Kernels& kernels;
  EncoderConfig config;
  SafetensorsFile file;
  Tensor words;
  Tensor positions;
  Tensor token_types;
  LayerNorm embedding_norm;
  Vectors distance_bias;  // By bucket and head, if the architecture has it.
  std::vector<EncoderLayer> layers;
};

}  // namespace assay
