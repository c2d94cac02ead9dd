#include "classifiers/encoder/weights.h"

#include <string>

#include "support/parallel.h"

namespace assay {
namespace {

class WeightReader {
 public:
  explicit WeightReader(const BertWeights& weights)
      : weights_(weights),
        // A model saved with a head for some task keeps the encoder under this name.
        prefix_(weights.file.contains("bert.embeddings.word_embeddings.weight") ? "bert." : "") {}

  Tensor embeddings(const std::string& kind, std::size_t rows) const {
    return tensor("embeddings." + kind + "_embeddings.weight", {rows, weights_.config.width});
  }

  LayerNorm norm(const std::string& owner) const {
    const std::string name = owner + ".LayerNorm.";
    const bool from_tensorflow = weights_.file.contains(prefix_ + name + "gamma");
    return {padded_row(name + (from_tensorflow ? "gamma" : "weight")),
            padded_row(name + (from_tensorflow ? "beta" : "bias"))};
  }

  BertLayer layer(std::size_t index) const {
    const std::string name = "encoder.layer." + std::to_string(index) + ".";
    const std::string self = name + "attention.self.";
    const std::size_t width = weights_.config.width;
    const std::size_t wide = weights_.config.feed_forward_width;
    return {.query_key_value = linear({self + "query", self + "key", self + "value"}, width, width),
            .attention_output = linear({name + "attention.output.dense"}, width, width),
            .attention_norm = norm(name + "attention.output"),
            .expand = linear({name + "intermediate.dense"}, width, wide),
            .contract = linear({name + "output.dense"}, wide, width),
            .output_norm = norm(name + "output")};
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

  const BertWeights& weights_;
  std::string prefix_;
};

}  // namespace

BertWeights::BertWeights(const Path& folder, const Kernels& chosen)
    : kernels(chosen),
      config(read_bert_config(folder / "config.json")),
      file(folder / "model.safetensors"),
      layers(config.layers) {
  const WeightReader reader(*this);
  words = reader.embeddings("word", config.vocabulary_size);
  positions = reader.embeddings("position", config.positions);
  token_types = reader.embeddings("token_type", config.token_types);
  embedding_norm = reader.norm("embeddings");
  parallel_for(layers.size(), 0, [&](std::size_t index) {
    layers[index] = reader.layer(index);
    file.release_pages();
  });
}

}  // namespace assay
