#include "classifiers/encoder/forward_pass.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay {
namespace {

// Enough rows to pay for fetching the weights, and few enough to stay in the cache meanwhile.
// It is a whole number of tiles, and takes a text of 256 tokens at once.
constexpr std::size_t rows_a_block = 258;

}  // namespace

ForwardPass::ForwardPass(const EncoderWeights& weights, std::size_t most_tokens)
    : weights_(weights),
      attention_(weights),
      state_(most_tokens, weights.config.width),
      query_key_value_(most_tokens, 3 * weights.config.width),
      attended_(most_tokens, weights.config.width),
      expanded_(std::min(most_tokens, rows_a_block), weights.config.feed_forward_width),
      update_(std::min(most_tokens, rows_a_block), weights.config.width) {}

void ForwardPass::run(std::span<const TokenSequence> sequences, std::span<const std::size_t> batch,
                      Pooling pooling, Vectors& out) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t sequence : batch) {
    embed(sequences[sequence], starts.back());
    starts.push_back(starts.back() + sequences[sequence].ids.size());
  }
  for (const EncoderLayer& layer : weights_.layers) {
    for (std::size_t row = 0; row < starts.back(); row += rows_a_block) {
      layer.query_key_value.apply(state_[row], std::min(rows_a_block, starts.back() - row),
                                  query_key_value_[row], rounded_);
    }
    // What the last layer would make of the other tokens goes unread.
    const bool firsts_only = pooling == Pooling::first_token && &layer == &weights_.layers.back();
    for (std::size_t at = 0; at < batch.size(); ++at) {
      const std::size_t row = starts[at];
      const std::size_t tokens = starts[at + 1] - row;
      attention_.apply(query_key_value_[row], tokens, firsts_only ? 1 : tokens,
                       attended_[firsts_only ? at : row]);
      if (firsts_only && at != row) std::copy_n(state_[row], weights_.config.width, state_[at]);
    }
    if (firsts_only) std::iota(starts.begin(), starts.end(), 0);
    for (std::size_t row = 0; row < starts.back(); row += rows_a_block) {
      feed_forward(layer, row, std::min(rows_a_block, starts.back() - row));
    }
  }
  for (std::size_t at = 0; at < batch.size(); ++at) {
    pool(starts[at], starts[at + 1] - starts[at], pooling, out[batch[at]]);
  }
}

void ForwardPass::embed(const TokenSequence& sequence, std::size_t first_row) {
  const EncoderConfig& config = weights_.config;
  std::vector<float> type(config.width);
  if (config.token_types > 0) weights_.token_types.read_row(0, type);
  std::size_t position = config.first_position;
  for (std::size_t at = 0; at < sequence.ids.size(); ++at) {
    const auto token = static_cast<std::size_t>(sequence.ids[at]);
    if (at == sequence.second_type_from && config.token_types > 1) {
      weights_.token_types.read_row(1, type);
    }
    float* state = state_[first_row + at];
    weights_.words.read_row(token, {state, config.width});
    for (std::size_t k = 0; k < config.width; ++k) state[k] += type[k];
    const bool is_padding = token + 1 == config.first_position;
    weights_.positions.read_row(is_padding ? token : position++, {update_[0], config.width});
    add_update(weights_.embedding_norm, first_row + at, 1);
  }
}

// The part of a layer that follows attention.
void ForwardPass::feed_forward(const EncoderLayer& layer, std::size_t first_row, std::size_t rows) {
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

void ForwardPass::pool(std::size_t first_row, std::size_t rows, Pooling pooling,
                       std::span<float> out) {
  const bool by_max = pooling == Pooling::max;
  std::ranges::fill(out, by_max ? -INFINITY : 0.0F);
  for (std::size_t row = first_row; row < first_row + rows; ++row) {
    const float* state = state_[row];
    for (std::size_t k = 0; k < out.size() && !by_max; ++k) out[k] += state[k];
    for (std::size_t k = 0; k < out.size() && by_max; ++k) out[k] = std::max(state[k], out[k]);
  }
  for (float& value : out) {
    if (!by_max) value /= static_cast<float>(rows);
    if (!std::isfinite(value)) throw weights_.file.damaged("they give numbers that are not finite");
  }
}

}  // namespace assay
