#include "support/numerics/linear_map.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace assay {
namespace {

// The finest step at which rounded weights keep within the bounds of layouts.h. It is not finite
// if a weight is not.
float byte_step_for(std::span<const float> weights) {
  float longest = 0;
  float largest_pair = 0;
  float total = 0;
  for (std::size_t run = 0; run < weights.size(); run += Bytes::run) {
    float squares = 0;
    for (std::size_t at = run; at < run + Bytes::words; ++at) {
      const float first = weights[at];
      const float second = weights[at + Bytes::words];
      squares += first * first + second * second;
      largest_pair = std::max(largest_pair, std::abs(first) + std::abs(second));
    }
    longest = std::max(longest, std::sqrt(squares));
    total += squares;
  }
  if (!std::isfinite(total)) return total;
  constexpr float smallest_step = 1e-18F;
  return std::max({longest / (Bytes::longest_weight_run - Bytes::run_rounding),
                   largest_pair / (Bytes::largest_weight_pair - 1), smallest_step});
}

}  // namespace

LinearMap::LinearMap(std::size_t inputs, std::size_t outputs, const ReadOutput& read,
                     const Kernels& kernels)
    : kernels_(&kernels), depth_(padded(inputs)), steps_(padded(outputs)), bias_(padded(outputs)) {
  if (kernels.multiply_bytes != nullptr) {
    bytes_.resize(panels_for(outputs) * blocks_for<Bytes>(depth_));
  } else if (kernels.multiply_shorts != nullptr) {
    shorts_.resize(panels_for(outputs) * blocks_for<Shorts>(depth_));
  } else {
    floats_.resize(panels_for(outputs) * depth_);
  }
  std::vector<float> weights(blocks_for<Bytes>(depth_) * Bytes::block);
  std::vector<Shorts::Tile> room(blocks_for<Shorts>(depth_));
  for (std::size_t output = 0; output < outputs; ++output) {
    bias_[output] = read(output, std::span(weights).first(inputs));
    if (!bytes_.empty()) set_bytes(output, weights);
    if (!shorts_.empty()) set_shorts(output, weights, room);
    for (std::size_t k = 0; k < depth_ && !floats_.empty(); ++k) {
      floats_[output / panel_width * depth_ + k].column[output % panel_width] = weights[k];
    }
  }
}

void LinearMap::set_shorts(std::size_t output, std::span<const float> weights,
                           std::span<Shorts::Tile> room) {
  steps_[output] = kernels_->round_to_shorts(weights.data(), depth_, room.data(), 0);
  Shorts::Weights* panel = &shorts_[output / panel_width * room.size()];
  for (std::size_t block = 0; block < room.size(); ++block) {
    for (std::size_t word = 0; word < Shorts::words; ++word) {
      auto& place = panel[block].values[word][output % panel_width];
      std::memcpy(place, room[block].values[0][word], sizeof place);
    }
  }
}

void LinearMap::set_bytes(std::size_t output, std::span<const float> weights) {
  steps_[output] = byte_step_for(weights);
  if (!std::isfinite(steps_[output])) return;
  const float scale = 1 / steps_[output];
  const std::size_t blocks = blocks_for<Bytes>(depth_);
  const std::size_t column = output % panel_width;
  const bool in_fours = kernels_->byte_sums == ByteSums::fours;
  for (std::size_t run = 0; run < 2 * blocks; ++run) {
    Bytes::Weights& block = bytes_[output / panel_width * blocks + run / 2];
    int sum = 0;
    for (std::size_t at = 0; at < Bytes::run; ++at) {
      const float steps = weights[run * Bytes::run + at] * scale;
      const int rounded = static_cast<int>(steps + std::copysign(0.5F, steps));
      const std::size_t place = run % 2 * Bytes::run + at;
      (in_fours ? block.values[place / 4][column][place % 4]
                : block.values[place % Bytes::words][column][place / Bytes::words]) =
          static_cast<std::int8_t>(rounded);
      sum += rounded;
    }
    block.start[column][run % 2] = static_cast<std::uint16_t>(-Bytes::zero * sum);
  }
}

void LinearMap::apply_in_floats(const float* in, std::size_t rows, float* out,
                                FixedRows& room) const {
  room.sums.resize(rows);
  for (std::size_t first = 0; first < bias_.size(); first += panel_width) {
    kernels_->multiply({.left = in,
                        .rows = rows,
                        .depth = depth_,
                        .row_stride = stride_for(depth_),
                        .right = &floats_[first / panel_width * depth_],
                        .out = room.sums.data()});
    for (std::size_t row = 0; row < rows; ++row) {
      std::transform(room.sums[row].column, room.sums[row].column + panel_width, &bias_[first],
                     out + row * stride_for(bias_.size()) + first, std::plus());
    }
  }
}

void LinearMap::apply(const float* in, std::size_t rows, float* out, FixedRows& room) const {
  if (!floats_.empty()) return apply_in_floats(in, rows, out, room);
  room.steps.resize(rows);
  const auto apply_in = [&]<typename Format>(void (*multiply)(const FixedProduct<Format>&),
                                             auto round, auto& tiles, const auto& weights) {
    const std::size_t blocks = blocks_for<Format>(depth_);
    tiles.resize(std::max(tiles.size(), (rows + rows_a_tile - 1) / rows_a_tile * blocks));
    for (std::size_t row = 0; row < rows; ++row) {
      room.steps[row] = round(in + row * stride_for(depth_), depth_,
                              &tiles[row / rows_a_tile * blocks], row % rows_a_tile);
    }
    multiply({.left = tiles.data(),
              .left_steps = room.steps.data(),
              .rows = rows,
              .blocks = blocks,
              .right = weights.data(),
              .right_steps = steps_.data(),
              .bias = bias_.data(),
              .panels = panels_for(bias_.size()),
              .out = out,
              .out_stride = stride_for(bias_.size())});
  };
  if (bytes_.empty()) {
    apply_in(kernels_->multiply_shorts, kernels_->round_to_shorts, room.shorts, shorts_);
  } else {
    apply_in(kernels_->multiply_bytes, kernels_->round_to_bytes, room.bytes, bytes_);
  }
}

}  // namespace assay
