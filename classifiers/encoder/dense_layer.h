#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "classifiers/encoder/safetensors.h"
#include "support/numerics/vectors.h"

namespace assay {

enum class Activation : std::uint8_t { none, tanh, relu };

struct DenseShape {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  Activation activation = Activation::none;
  bool has_bias = true;
};

// activation(W x + b) in float32, for the small layers that follow the pooling.
class DenseLayer {
 public:
  // From the tensors NAME.weight and NAME.bias.
  DenseLayer(const SafetensorsFile& file, const std::string& name, const DenseShape& shape);

  Vectors apply(const Vectors& in, std::size_t threads) const;

 private:
  Vectors weights_;  // A row an output.
  std::vector<float> bias_;
  Activation activation_;
};

}  // namespace assay
