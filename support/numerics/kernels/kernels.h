#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/numerics/kernels/layouts.h"

namespace assay {

// out[row] = the sum over k of left[row * row_stride + k * depth_stride] * right[k].
struct PanelProduct {
  const float* left = nullptr;
  std::size_t rows = 0;
  std::size_t depth = 0;
  std::size_t row_stride = 0;
  std::size_t depth_stride = 1;
  const PanelRow* right = nullptr;
  PanelRow* out = nullptr;
};

// out = left * right + bias, where a row of `left` and a column of `right` each have their step.
template <typename Format>
struct FixedProduct {
  const typename Format::Tile* left = nullptr;  // The blocks of the first rows, then the next's.
  const float* left_steps = nullptr;
  std::size_t rows = 0;
  std::size_t blocks = 0;
  const typename Format::Weights* right = nullptr;  // Panel after panel.
  const float* right_steps = nullptr;
  const float* bias = nullptr;
  std::size_t panels = 0;
  float* out = nullptr;
  std::size_t out_stride = 0;
};

// Layer normalisation of `width` values. The gain and the bias are padded.
struct Normalisation {
  const float* gain = nullptr;
  const float* bias = nullptr;
  std::size_t width = 0;
  float epsilon = 0;
};

// What linear maps multiply in. Rounding to 8 bits magnifies the least difference in a float, so
// those kernels fuse no multiplication with an addition, and give the same bits on every processor.
enum class Precision : std::uint8_t { sixteen_bits, eight_bits };

// The inner loops of the encoder, the search and the regressions, for one instruction set. A row's
// result never depends on the other rows. A `count` of values is padded.
struct Kernels {
  const char* name;
  Precision precision;
  ByteSums byte_sums;

  void (*multiply)(const PanelProduct& product);

  // Null unless it is of this precision. The first is null too where float32 is as fast.
  void (*multiply_shorts)(const FixedProduct<Shorts>& product) = nullptr;
  void (*multiply_bytes)(const FixedProduct<Bytes>& product) = nullptr;

  // For each row, no less than what `multiply` would make of its dot product with one column.
  void (*dot_ceilings)(const float* left, std::size_t rows, std::size_t depth, const float* right,
                       float* out);

  // Both round `values` into one row of their tiles, one tile a block, and return its step: the
  // finest at which no product can overflow. The step is not finite if a value is not.
  float (*round_to_shorts)(const float* values, std::size_t count, Shorts::Tile* tiles,
                           std::size_t row) = nullptr;
  float (*round_to_bytes)(const float* values, std::size_t count, Bytes::Tile* tiles,
                          std::size_t row) = nullptr;

  // These two fuse nothing and add in one order, so they give the same bits on every processor.
  // Their `count` need not be padded.
  float (*dot)(const float* a, const float* b, std::size_t count);
  void (*add_scaled)(float* sums, float factor, const float* values, std::size_t count);

  // The first row with a value above its column's bar, else `count`.
  std::size_t (*first_above)(const PanelRow* rows, std::size_t count, const PanelRow& bars);

  // The softmax of scale * x, down each column.
  void (*softmax)(PanelRow* rows, std::size_t count, float scale);

  // x * P(Z < x), for a standard normal Z.
  void (*gelu)(float* values, std::size_t count);

  // values = normalised(values + addend). Both are padded.
  void (*add_and_normalise)(float* values, const float* addend, const Normalisation& how);
};

// Those that this processor can run, the fastest last.
std::vector<const Kernels*> usable_kernels(Precision precision = Precision::sixteen_bits);

const Kernels& fastest_kernels(Precision precision = Precision::sixteen_bits);

}  // namespace assay
