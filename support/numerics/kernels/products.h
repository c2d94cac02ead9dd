#pragma once

#include <cstddef>

#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/lanes.h"

namespace assay {

// Products in float32, a tile at a time: a few rows by one panel, whose sums stay in registers.
// That needs the loops over a tile unrolled.
template <typename Set>
class Products {
 public:
  static void multiply(const PanelProduct& product) {
    for (std::size_t row = 0; row < product.rows; row += Set::float_rows) {
      float_tile<Set::float_rows>(product, row);
    }
  }

  // It waits on main memory, which serves several distant streams faster than one.
  static void dot_ceilings(const float* left, std::size_t rows, std::size_t depth,
                           const float* right, float* out) {
    constexpr std::size_t streams = 4;
    // In any order, rounding moves a sum by about depth * 2^-24 of the sizes of its terms at most.
    const float slack = 0x1p-22F * static_cast<float>(depth);
    const std::size_t gap = (rows + streams - 1) / streams;
    for (std::size_t first = 0; first < gap; ++first) {
      const auto row_of = [&](std::size_t stream) {
        return first + stream * gap < rows ? first + stream * gap : first;
      };
      Floats sums[streams] = {};
      for (std::size_t k = 0; k + Lane::count <= depth; k += Lane::count) {
#pragma GCC unroll 4
        for (std::size_t stream = 0; stream < streams; ++stream) {
          const Floats terms =
              Lane::load(left + row_of(stream) * depth + k) * Lane::load(right + k);
          sums[stream] += Set::multiply_add(Lane::magnitude(terms), Lane::all(slack), terms);
        }
      }
#pragma GCC unroll 4
      for (std::size_t stream = 0; stream < streams; ++stream) {
        float sum = Lane::sum(sums[stream]) + 0x1p-126F;  // For terms that underflow.
        for (std::size_t k = depth - depth % Lane::count; k < depth; ++k) {
          const float term = left[row_of(stream) * depth + k] * right[k];
          sum += term + slack * __builtin_fabsf(term);
        }
        out[row_of(stream)] = sum;
      }
    }
  }

 private:
  using Floats = typename Set::Floats;
  using Lane = Lanes<Set>;
  static constexpr std::size_t vectors = Lane::vectors_a_panel;

  template <std::size_t Rows>
  static void float_tile(const PanelProduct& product, std::size_t first_row) {
    if constexpr (Rows > 1) {
      if (first_row + Rows > product.rows) return float_tile<Rows - 1>(product, first_row);
    }
    Floats sums[Rows][vectors] = {};
    const float* left = product.left + first_row * product.row_stride;
#pragma GCC unroll 2
    for (std::size_t k = 0; k < product.depth; ++k) {
#pragma GCC unroll 8
      for (std::size_t row = 0; row < Rows; ++row) {
        const Floats factor = Lane::all(left[row * product.row_stride + k * product.depth_stride]);
#pragma GCC unroll 4
        for (std::size_t part = 0; part < vectors; ++part) {
          const Floats right = Lane::load(product.right[k].column + part * Lane::count);
          sums[row][part] = Set::multiply_add(factor, right, sums[row][part]);
        }
      }
    }
    PanelRow* out = product.out + first_row;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
      for (std::size_t part = 0; part < vectors; ++part) {
        Lane::store(out[row].column + part * Lane::count, sums[row][part]);
      }
    }
  }
};

}  // namespace assay
