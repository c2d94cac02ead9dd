#include "classifiers/encoder/dense_layer.h"

#include <algorithm>
#include <cmath>

#include "support/numerics/row_view.h"
#include "support/parallel.h"

namespace assay {

DenseLayer::DenseLayer(const SafetensorsFile& file, const std::string& name,
                       const DenseShape& shape)
    : activation_(shape.activation) {
  const Tensor matrix = file.tensor(name + ".weight", {shape.outputs, shape.inputs});
  weights_ = {shape.inputs, std::vector<float>(shape.outputs * shape.inputs)};
  bias_.resize(shape.outputs);
  matrix.read_row(0, weights_.values);
  if (shape.has_bias) file.tensor(name + ".bias", {shape.outputs}).read_row(0, bias_);
  const auto is_sound = [](float value) { return std::abs(value) < 1e9F; };
  if (!std::ranges::all_of(weights_.values, is_sound) || !std::ranges::all_of(bias_, is_sound)) {
    throw file.damaged(name + " has numbers that are huge or not finite");
  }
}

Vectors DenseLayer::apply(const Vectors& in, std::size_t threads) const {
  Vectors out{bias_.size(), std::vector<float>(in.size() * bias_.size())};
  parallel_for(in.size(), threads, [&](std::size_t row) {
    for (std::size_t at = 0; at < bias_.size(); ++at) {
      const float sum = RowView(weights_[at]).dot(in[row]) + bias_[at];
      out[row][at] = activation_ == Activation::tanh   ? std::tanh(sum)
                     : activation_ == Activation::relu ? std::max(sum, 0.0F)
                                                       : sum;
    }
  });
  return out;
}

}  // namespace assay
