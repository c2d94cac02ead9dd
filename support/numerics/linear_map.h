#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "support/numerics/kernels/kernels.h"

namespace assay {

// Room for the rounded inputs of a LinearMap, which a thread keeps between calls.
struct FixedRows {
  std::vector<Shorts::Tile> shorts;
  std::vector<Bytes::Tile> bytes;
  std::vector<float> steps;
  std::vector<PanelRow> sums;
};

// y = W x + b, multiplied in the fixed point of the kernels' precision wherever they do that
// faster than float32. The error of an output, as a share of |x| times the length of its row of W,
// is about 1e-5 in 16 bits and 1e-3 in 8.
class LinearMap {
 public:
  // Fills in the weights of one output, and returns its bias.
  using ReadOutput = std::function<float(std::size_t output, std::span<float> weights)>;

  LinearMap() = default;
  LinearMap(std::size_t inputs, std::size_t outputs, const ReadOutput& read,
            const Kernels& kernels);

  // How far apart to keep rows of this width: padded, and an odd number of cache lines, so that
  // they do not compete for the same few places in the cache.
  static std::size_t stride_for(std::size_t width) { return (panels_for(width) | 1) * panel_width; }

  // Maps `rows` padded rows of `in` to padded rows of `out`, both at `stride_for` their width.
  void apply(const float* in, std::size_t rows, float* out, FixedRows& room) const;

 private:
  void set_shorts(std::size_t output, std::span<const float> weights, std::span<Shorts::Tile> room);
  void set_bytes(std::size_t output, std::span<const float> weights);
  void apply_in_floats(const float* in, std::size_t rows, float* out, FixedRows& room) const;

  const Kernels* kernels_ = nullptr;
  std::size_t depth_ = 0;
  std::vector<PanelRow> floats_;  // One of these three holds the weights.
  std::vector<Shorts::Weights> shorts_;
  std::vector<Bytes::Weights> bytes_;
  std::vector<float> steps_;
  std::vector<float> bias_;
};

}  // namespace assay
