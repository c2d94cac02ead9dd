#pragma once

#include <cstddef>
#include <cstdint>

#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/lanes.h"

namespace assay {

// Matrix products in fixed point, a tile at a time: a few rows by at least two vectors of columns,
// whose sums stay in registers. That needs the loops over a tile unrolled.
template <typename Set>
class FixedProducts {
 public:
  template <typename Format>
  static void multiply(const FixedProduct<Format>& product) {
    const std::size_t tiles = (product.rows + Set::tile_rows - 1) / Set::tile_rows;
    if (tiles == 0) return;
    const std::size_t lines_a_panel =
        product.blocks * sizeof(typename Format::Weights) / sizeof(PanelRow);
    const std::size_t share = (panels * lines_a_panel + tiles - 1) / tiles;
    const auto* lines = reinterpret_cast<const PanelRow*>(product.right);
    for (std::size_t panel = 0; panel < product.panels; panel += panels) {
      const std::size_t next = panel + panels < product.panels ? panel + panels : 0;
      const std::size_t end =
          (next + panels < product.panels ? next + panels : product.panels) * lines_a_panel;
      for (std::size_t tile = 0, line = next * lines_a_panel; tile < tiles; ++tile) {
        // Each tile fetches its share of the next panels, which would else come from main memory.
        for (const std::size_t most = line + share; line < end && line < most; ++line) {
          __builtin_prefetch(lines + line, 0, 2);
        }
        multiply_tile(product, tile * Set::tile_rows, panel);
      }
    }
  }

 private:
  using Floats = typename Set::Floats;
  using Ints = typename Set::Ints;
  using Lane = Lanes<Set>;
  static constexpr std::size_t panels = Lane::vectors_a_panel == 1 ? 2 : 1;
  static constexpr std::size_t vectors = panels * Lane::vectors_a_panel;
  using Sums = Ints[Set::tile_rows][vectors];
  static_assert(rows_a_tile % Set::tile_rows == 0);

  // One block of a tile's panels.
  template <typename Format>
  struct Right {
    const typename Format::Weights* first;
    std::size_t stride;

    const auto& panel(std::size_t part) const {
      return first[part / Lane::vectors_a_panel * stride];
    }
    Ints values(std::size_t word, std::size_t part) const {
      return Lane::template load<Ints>(panel(part).values[word] + column_of(part));
    }
    Ints start(std::size_t part) const {
      return Lane::template load<Ints>(panel(part).start + column_of(part));
    }
  };

  static constexpr std::size_t column_of(std::size_t part) {
    return part % Lane::vectors_a_panel * Lane::count;
  }

  template <auto add_products, typename Format>
  [[gnu::always_inline]] static void add_words(const typename Format::Tile& left,
                                               std::size_t first_row, Right<Format> right,
                                               Sums& sums) {
#pragma GCC unroll 16
    for (std::size_t word = 0; word < Format::words; ++word) {
#pragma GCC unroll 8
      for (std::size_t row = 0; row < Set::tile_rows; ++row) {
#pragma GCC unroll 2
        for (std::size_t part = 0; part < vectors; part += 2) {
          add_products(Lane::everywhere(left.values[first_row + row][word]),
                       right.values(word, part), right.values(word, part + 1), sums[row][part],
                       sums[row][part + 1]);
        }
      }
    }
  }

  [[gnu::always_inline]] static void add_block(const Shorts::Tile& left, std::size_t first_row,
                                               Right<Shorts> right, Sums& sums) {
    add_words<Set::add_short_products>(left, first_row, right, sums);
  }

  // A run's sum stays in 16 bits, where it may wrap on the way but ends in range. One
  // multiplication then widens it and applies its scale.
  [[gnu::always_inline]] static void add_block(const Bytes::Tile& left, std::size_t first_row,
                                               Right<Bytes> right, Sums& sums)
    requires(!sums_fours<Set>)
  {
    Sums runs;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
      runs[at / vectors][at % vectors] = right.start(at % vectors);
    }
    add_words<Set::add_byte_products>(left, first_row, right, runs);
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Set::tile_rows; ++row) {
#pragma GCC unroll 2
      for (std::size_t part = 0; part < vectors; part += 2) {
        Set::add_short_products(Lane::everywhere(left.scales[first_row + row]), runs[row][part],
                                runs[row][part + 1], sums[row][part], sums[row][part + 1]);
      }
    }
  }

  // The same sums, a run at a time.
  [[gnu::always_inline]] static void add_block(const Bytes::Tile& left, std::size_t first_row,
                                               Right<Bytes> right, Sums& sums)
    requires sums_fours<Set>
  {
    constexpr std::size_t words = Bytes::words / 2;
#pragma GCC unroll 2
    for (std::size_t run = 0; run < 2; ++run) {
      Sums runs;
#pragma GCC unroll 16
      for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
        runs[at / vectors][at % vectors] =
            Set::byte_zero == 0 ? Ints{} : right.start(at % vectors) >> 16 * run;
      }
#pragma GCC unroll 8
      for (std::size_t word = 0; word < words; ++word) {
#pragma GCC unroll 16
        for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
          Set::add_four_products(left.values[first_row + at / vectors][run * words], word,
                                 right.values(run * words + word, at % vectors),
                                 runs[at / vectors][at % vectors]);
        }
      }
#pragma GCC unroll 16
      for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
        const std::int32_t scale = left.scales[first_row + at / vectors][run];
        Set::add_scaled_run(runs[at / vectors][at % vectors], Ints{} + scale,
                            sums[at / vectors][at % vectors]);
      }
    }
  }

  // A tile's rows past the last hold earlier inputs, whose results go unread. If its second panel
  // is past the last, it does the first twice.
  template <typename Format>
  [[gnu::noinline]] static void multiply_tile(const FixedProduct<Format>& product,
                                              std::size_t first_row, std::size_t panel) {
    const std::size_t rows = product.rows - first_row;
    const std::size_t stride = product.out_stride;
    const std::size_t step = panels > 1 && panel + 1 < product.panels ? 1 : 0;
    float* out = product.out + first_row * stride + panel * panel_width;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Set::tile_rows * panels; ++at) {
      if (at / panels >= rows) break;
      __builtin_prefetch(out + at / panels * stride + at % panels * step * panel_width, 1);
    }
    const auto* left = product.left + first_row / rows_a_tile * product.blocks;
    Right<Format> right{product.right + panel * product.blocks, step * product.blocks};
    const std::size_t within = Set::tile_rows == rows_a_tile ? 0 : first_row % rows_a_tile;
    Sums sums;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Set::tile_rows * vectors; ++at) {
      sums[at / vectors][at % vectors] = Ints{};
    }
    for (const auto* end = left + product.blocks; left != end; ++left, ++right.first) {
      add_block(*left, within, right, sums);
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
        const std::size_t at = part / Lane::vectors_a_panel * step * panel_width + column_of(part);
        const Floats sum = __builtin_convertvector(sums[row][part], Floats) * left_step;
        Lane::store(out + row * stride + at,
                    Set::multiply_add(sum, Lane::load(right_steps + at), Lane::load(bias + at)));
      }
    }
  }
};

}  // namespace assay
