#pragma once

#include <cstddef>
#include <cstdint>

#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/lanes.h"

namespace assay {

// Matrix products in fixed point, a tile at a time: a few rows by one panel, whose sums stay in
// registers. That needs the loops over a tile unrolled.
template <typename Set>
class FixedProducts {
 public:
  template <typename Format>
  static void multiply(const FixedProduct<Format>& product) {
    const std::size_t lines = product.blocks * sizeof(typename Format::Weights) / sizeof(PanelRow);
    const std::size_t tiles = (product.rows + Set::tile_rows - 1) / Set::tile_rows;
    if (tiles == 0) return;
    const std::size_t share = (lines + tiles - 1) / tiles;
    for (std::size_t panel = 0; panel < product.panels; ++panel) {
      const auto* next = reinterpret_cast<const PanelRow*>(
          product.right + (panel + 1) % product.panels * product.blocks);
      for (std::size_t tile = 0, line = 0; tile < tiles; ++tile) {
        // Each tile fetches its share of the next panel, which would else come from main memory.
        for (; line < lines && line < (tile + 1) * share; ++line) {
          __builtin_prefetch(next + line, 0, 2);
        }
        multiply_tile(product, tile * Set::tile_rows, panel);
      }
    }
  }

 private:
  using Floats = typename Set::Floats;
  using Ints = typename Set::Ints;
  using Lane = Lanes<Set>;
  static constexpr std::size_t vectors = Lane::vectors_a_panel;
  using Sums = Ints[Set::tile_rows][vectors];
  static_assert(rows_a_tile % Set::tile_rows == 0);

  static Ints ints(const void* from) { return Lane::template load<Ints>(from); }

  template <typename Format, auto add_products>
  [[gnu::always_inline]] static void add_words(const typename Format::Tile& left,
                                               std::size_t first_row,
                                               const typename Format::Weights& right, Sums& sums) {
#pragma GCC unroll 16
    for (std::size_t word = 0; word < Format::words; ++word) {
#pragma GCC unroll 8
      for (std::size_t row = 0; row < Set::tile_rows; ++row) {
#pragma GCC unroll 2
        for (std::size_t part = 0; part < vectors; part += 2) {
          const auto* weights = right.values[word] + part * Lane::count;
          add_products(Lane::everywhere(left.values[first_row + row][word]), ints(weights),
                       ints(weights + Lane::count), sums[row][part], sums[row][part + 1]);
        }
      }
    }
  }

  [[gnu::always_inline]] static void add_block(const Shorts::Tile& left, std::size_t first_row,
                                               const Shorts::Weights& right, Sums& sums) {
    add_words<Shorts, Set::add_short_products>(left, first_row, right, sums);
  }

  // A run's sum stays in 16 bits, where it may wrap on the way but ends in range. One
  // multiplication then widens it and applies its scale.
  [[gnu::always_inline]] static void add_block(const Bytes::Tile& left, std::size_t first_row,
                                               const Bytes::Weights& right, Sums& sums) {
    Sums runs;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
      runs[at / vectors][at % vectors] = ints(right.start + at % vectors * Lane::count);
    }
    add_words<Bytes, Set::add_byte_products>(left, first_row, right, runs);
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Set::tile_rows; ++row) {
#pragma GCC unroll 2
      for (std::size_t part = 0; part < vectors; part += 2) {
        Set::add_short_products(Lane::everywhere(left.scales[first_row + row]), runs[row][part],
                                runs[row][part + 1], sums[row][part], sums[row][part + 1]);
      }
    }
  }

  // A tile's rows past the last hold earlier inputs, whose results go unread.
  template <typename Format>
  [[gnu::noinline]] static void multiply_tile(const FixedProduct<Format>& product,
                                              std::size_t first_row, std::size_t panel) {
    const std::size_t rows = product.rows - first_row;
    const std::size_t stride = product.out_stride;
    float* out = product.out + first_row * stride + panel * panel_width;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Set::tile_rows; ++row) {
      if (row < rows) __builtin_prefetch(out + row * stride, 1);
    }
    const auto* left = product.left + first_row / rows_a_tile * product.blocks;
    const auto* right = product.right + panel * product.blocks;
    const std::size_t within = Set::tile_rows == rows_a_tile ? 0 : first_row % rows_a_tile;
    Sums sums;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
      sums[at / vectors][at % vectors] = Ints{};
    }
    for (const auto* end = right + product.blocks; right != end; ++left, ++right) {
      add_block(*left, within, *right, sums);
    }
    const float* left_steps = product.left_steps + first_row;
    const float* right_steps = product.right_steps + panel * panel_width;
    const float* bias = product.bias + panel * panel_width;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Set::tile_rows; ++row) {
      if (row == rows) return;
      const float left_step = left_steps[row];
#pragma GCC unroll 4
      for (std::size_t part = 0; part < vectors; ++part) {
        const std::size_t at = part * Lane::count;
        const Floats sum = __builtin_convertvector(sums[row][part], Floats) * left_step;
        Lane::store(out + row * stride + at,
                    Set::multiply_add(sum, Lane::load(right_steps + at), Lane::load(bias + at)));
      }
    }
  }
};

}  // namespace assay
