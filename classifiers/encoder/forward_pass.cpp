#include "classifiers/encoder/forward_pass.h"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// Enough rows to pay for fetching the weights, and few enough to stay in the cache meanwhile.
constexpr std::size_t rows_a_block = 192;

}  // namespace

ForwardPass::ForwardPass(const BertWeights& weights, std::size_t most_tokens)
    : weights_(weights),
      attention_(weights.config, weights.kernels),
      state_(most_tokens, weights.config.width),
      query_key_value_(most_tokens, 3 * weights.config.width),
      attended_(most_tokens, weights.config.width),
      expanded_(std::min(most_tokens, rows_a_block), weights.config.feed_forward_width),
      update_(std::min(most_tokens, rows_a_block), weights.config.width) {}

void ForwardPass::run(std::span<const TokenIds> sequences, std::span<const std::size_t> batch,
                      Pooling pooling, Vectors& out) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t sequence : batch) {
    embed(sequences[sequence], starts.back());
    starts.push_back(starts.back() + sequences[sequence].size());
  }
  const std::size_t rows = starts.back();
  for (const BertLayer& layer : weights_.layers) {
    for (std::size_t row = 0; row < rows; row += rows_a_block) {
      layer.query_key_value.apply(state_[row], std::min(rows_a_block, rows - row),
                                  query_key_value_[row], rounded_);
    }
    for (std::size_t at = 0; at < batch.size(); ++at) {
      const std::size_t row = starts[at];
      attention_.apply(query_key_value_[row], starts[at + 1] - row, attended_[row]);
    }
    for (std::size_t row = 0; row < rows; row += rows_a_block) {
      feed_forward(layer, row, std::min(rows_a_block, rows - row));
    }
  }
  for (std::size_t at = 0; at < batch.size(); ++at) {
    average(starts[at], pooling == Pooling::mean ? starts[at + 1] - starts[at] : 1, out[batch[at]]);
  }
}

void ForwardPass::embed(const TokenIds& tokens, std::size_t first_row) {
  const std::size_t width = weights_.config.width;
  std::vector<float> type(width);
  weights_.token_types.read_row(0, type);
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    float* state = state_[first_row + position];
    weights_.words.read_row(tokens[position], {state, width});
    for (std::size_t k = 0; k < width; ++k) state[k] += type[k];
    weights_.positions.read_row(position, {update_[0], width});
    add_update(weights_.embedding_norm, first_row + position, 1);
  }
}

// The part of a layer that follows attention.
void ForwardPass::feed_forward(const BertLayer& layer, std::size_t first_row, std::size_t rows) {
  layer.attention_output.apply(attended_[first_row], rows, update_[0], rounded_);
  add_update(layer.attention_norm, first_row, rows);
  layer.expand.apply(state_[first_row], rows, expanded_[0], rounded_);
  for (std::size_t row = 0; row < rows; ++row) {
    weights_.kernels.gelu(expanded_[row], padded(weights_.config.feed_forward_width));
  }
  layer.contract.apply(expanded_[0], rows, update_[0], rounded_);
  add_update(layer.output_norm, first_row, rows);
}

void ForwardPass::add_update(const LayerNorm& norm, std::size_t first_row, std::size_t rows) {
  const Normalisation how{norm.gain.data(), norm.bias.data(), weights_.config.width,
                          weights_.config.epsilon};
  for (std::size_t row = 0; row < rows; ++row) {
    weights_.kernels.add_and_normalise(state_[first_row + row], update_[row], how);
  }
}

void ForwardPass::average(std::size_t first_row, std::size_t rows, std::span<float> out) {
  std::ranges::fill(out, 0.0F);
  for (std::size_t row = first_row; row < first_row + rows; ++row) {
    const float* state = state_[row];
    for (std::size_t k = 0; k < out.size(); ++k) out[k] += state[k];
  }
  for (float& value : out) {
    value /= static_cast<float>(rows);
    if (!std::isfinite(value)) throw weights_.file.damaged("they give numbers that are not finite");
  }
}

}  // namespace assay
