#include "classifiers/encoder/weights.h"

#include <string>

#include "support/parallel.h"

namespace assay {
namespace {

class WeightReader {
 public:
  explicit WeightReader(const EncoderWeights& weights)
      : weights_(weights), prefix_(weights.config.architecture->prefix) {
    if (!weights.file.contains(prefix_ + "embeddings.word_embeddings.weight")) prefix_.clear();
  }

  Tensor embeddings(const std::string& kind, std::size_t rows) const {
    return tensor("embeddings." + kind + "_embeddings.weight", {rows, weights_.config.width});
  }

  LayerNorm norm(const std::string& owner) const {
    const std::string name = owner + ".";
    const bool from_tensorflow = weights_.file.contains(prefix_ + name + "gamma");
    return {padded_row(name + (from_tensorflow ? "gamma" : "weight")),
            padded_row(name + (from_tensorflow ? "beta" : "bias"))};
  }

  EncoderLayer layer(std::size_t index) const {
    const LayerNames& names = weights_.config.architecture->layer;
    const std::string name = names.stack + std::to_string(index) + ".";
    const auto [query, key, value] = names.query_key_value;
    const std::size_t width = weights_.config.width;
    const std::size_t wide = weights_.config.feed_forward_width;
    return {.query_key_value = linear({name + query, name + key, name + value}, width, width),
            .attention_output = linear({name + names.attention_output}, width, width),
            .attention_norm = norm(name + names.attention_norm),
            .expand = linear({name + names.expand}, width, wide),
            .contract = linear({name + names.contract}, wide, width),
            .output_norm = norm(name + names.output_norm)};
  }

  Vectors distance_bias() const {
    const std::size_t heads = weights_.config.heads;
    Vectors bias{heads, std::vector<float>(distance_buckets * heads)};
    tensor("encoder.relative_attention_bias.weight", {distance_buckets, heads})
        .read_row(0, bias.values);
    return bias;
  }

 private:
  Tensor tensor(const std::string& name, const Shape& shape) const {
    return weights_.file.tensor(prefix_ + name, shape);
  }

  std::vector<float> padded_row(const std::string& name) const {
    const std::size_t width = weights_.config.width;
    std::vector<float> values(padded(width));
    tensor(name, {width}).read_row(0, std::span(values).first(width));
    return values;
  }

  // One map with the outputs of each named layer in turn.
  LinearMap linear(const std::vector<std::string>& names, std::size_t inputs,
                   std::size_t outputs) const {
    std::vector<Tensor> matrices;
    std::vector<Tensor> biases;
    for (const std::string& name : names) {
      matrices.push_back(tensor(name + ".weight", {outputs, inputs}));
      biases.push_back(tensor(name + ".bias", {outputs}));
    }
    const auto read = [&](std::size_t output, std::span<float> row) {
      float bias = 0;
      matrices[output / outputs].read_row(output % outputs, row);
      biases[output / outputs].read_row(output % outputs, {&bias, 1});
      return bias;
    };
    return {inputs, names.size() * outputs, read, weights_.kernels};
  }

  const EncoderWeights& weights_;
  std::string prefix_;
};

}  // namespace

EncoderWeights::EncoderWeights(const Path& folder, const Kernels& chosen)
    : kernels(chosen),
      config(read_encoder_config(folder / "config.json")),
      file(folder / "model.safetensors"),
      layers(config.layers) {
  const WeightReader reader(*this);
  words = reader.embeddings("word", config.vocabulary_size);
  positions = reader.embeddings("position", config.positions);
  if (config.token_types > 0) token_types = reader.embeddings("token_type", config.token_types);
  embedding_norm = reader.norm("embeddings.LayerNorm");
  if (config.architecture->positions == Positions::with_distances) {
    distance_bias = reader.distance_bias();
  }
  parallel_for(layers.size(), 0, [&](std::size_t index) {
    layers[index] = reader.layer(index);
    file.release_pages();
  });
}

}  // namespace assay
