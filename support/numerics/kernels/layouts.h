#pragma once

#include <cstddef>
#include <cstdint>

namespace assay {

// Products take their right operand in panels of this many columns: a cache line a row.
inline constexpr std::size_t panel_width = 16;

constexpr std::size_t panels_for(std::size_t columns) {
  return (columns + panel_width - 1) / panel_width;
}

// The length of a row that zeros fill up to whole panels.
constexpr std::size_t padded(std::size_t columns) { return panels_for(columns) * panel_width; }

struct alignas(64) PanelRow {
  float column[panel_width];
};

// A fixed-point format cuts the inputs of a product into blocks. A Tile holds one block of this
// many rows, and a Weights one block of a panel. A block is some `words` of 32 bits, and place `p`
// of word `w` holds its value `p * words + w`, so that rounding moves nothing between lanes.
inline constexpr std::size_t rows_a_tile = 6;

// The longest row for which rounding keeps its promise.
inline constexpr std::size_t max_fixed_depth = 65'536;

// A value is its integer times its row's step.
struct Shorts {
  static constexpr std::size_t words = 8;
  static constexpr std::size_t block = 2 * words;

  struct Tile {
    std::int16_t values[rows_a_tile][words][2];
  };

  struct alignas(64) Weights {
    std::int16_t values[words][panel_width][2];
  };
};

// How many neighbouring bytes an instruction multiplies and adds up. In pairs, a word of Bytes has
// a pair from each run; in fours, a block's values lie in their own order.
enum class ByteSums : std::uint8_t { pairs, fours };

// A block is two runs. An input is (its byte - zero) times its run's scale times its row's step, so
// an outlier coarsens only its own run.
struct Bytes {
  static constexpr std::size_t words = 16;
  static constexpr std::size_t run = 2 * words;
  static constexpr std::size_t block = 2 * run;
  static constexpr int zero = 128;

  // Bounds on rounded values. No dot product of two runs exceeds the product of their lengths
  // (Cauchy-Schwarz), so it fits 16 bits. So do two bytes times a pair of weights, which
  // vpmaddubsw would else saturate.
  static constexpr float longest_input_run = 127;
  static constexpr float longest_weight_run = 258;
  static constexpr float largest_weight_pair = 128;  // The sum of the two sizes.
  static constexpr float run_rounding = 3;  // Rounding adds at most sqrt(run) / 2 to a length.
  static_assert(longest_input_run * longest_weight_run <= INT16_MAX);
  static_assert(UINT8_MAX * largest_weight_pair <= INT16_MAX);

  struct Tile {
    std::uint8_t values[rows_a_tile][words][4];
    std::int16_t scales[rows_a_tile][2];
  };

  struct alignas(64) Weights {
    std::uint16_t start[panel_width][2];  // -zero * the sum of each run, modulo 2^16.
    std::int8_t values[words][panel_width][4];
  };
};

template <typename Format>
constexpr std::size_t blocks_for(std::size_t inputs) {
  return (inputs + Format::block - 1) / Format::block;
}

}  // namespace assay
