#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/lanes.h"

namespace assay {

// From a row of floats to the formats of layouts.h.
template <typename Set>
class Rounding {
 public:
  static float to_shorts(const float* values, std::size_t count, Shorts::Tile* tiles,
                         std::size_t row) {
    Floats squares[2] = {};
    Floats sizes[2] = {};
    for (std::size_t at = 0; at < count; at += 2 * Lane::count) {
#pragma GCC unroll 2
      for (std::size_t half = 0; half < 2; ++half) {
        const Floats x = Lane::load(values + at + half * Lane::count);
        squares[half] = Set::multiply_add(x, x, squares[half]);
        sizes[half] = Set::larger(sizes[half], Lane::magnitude(x));
      }
    }
    // No dot product exceeds the product of the lengths (Cauchy-Schwarz), and sqrt(2^31) is 46,340.
    // Rounding adds at most sqrt(max_fixed_depth) / 2 = 128 to a length.
    const float by_length = __builtin_sqrtf(Lane::sum(squares[0] + squares[1])) / 46'000;
    const float by_size = Lane::largest(Set::larger(sizes[0], sizes[1])) / 32'760;
    const float step = (by_size > by_length ? by_size : by_length) + smallest_step;
    const Floats scale = Lane::all(1 / step);
    for (std::size_t block = 0; block < count / Shorts::block; ++block) {
      for (std::size_t word = 0; word < Shorts::words; word += Lane::count) {
        const auto rounded = [&](std::size_t place) {
          const Floats x =
              Lane::load(values + block * Shorts::block + place * Shorts::words + word);
          return Ints(Set::multiply_add(x, scale, Lane::all(Lane::rounder)));
        };
        Lane::store(tiles[block].values[row] + word, (rounded(0) & 0xFFFF) | rounded(1) << 16);
      }
    }
    return step;
  }

  // In the order in which `Wide` multiplies them.
  template <typename Wide>
  static float to_bytes(const float* values, std::size_t count, Bytes::Tile* tiles,
                        std::size_t row) {
    const std::size_t blocks = blocks_for<Bytes>(count);
    float last[Bytes::block];
    if (const std::size_t rest = count % Bytes::block; rest != 0) {
      std::memset(last, 0, sizeof last);
      std::memcpy(last, values + count - rest, rest * sizeof(float));
    }
    const auto block_at = [&](std::size_t block) {
      return block < count / Bytes::block ? values + block * Bytes::block : last;
    };
    float lengths[max_fixed_depth / Bytes::block][2];
    float longest = 0;
    float total = 0;
    for (std::size_t block = 0; block < blocks; ++block) {
      const float low = lengths[block][0] = length_of(block_at(block));
      const float high = lengths[block][1] = length_of(block_at(block) + Bytes::run);
      const float longer = low > high ? low : high;
      longest = longer > longest ? longer : longest;
      total += low + high;
    }
    if (!__builtin_isfinite(total)) return total;
    // With scales up to this, the 2 * blocks sums of 16 bits add up within 32.
    const std::size_t most_scale = 32'767 / blocks;
    const float unit = (longest + smallest_length) / (static_cast<float>(most_scale) - 0.5F);
    const float to_units = 1 / unit;
    const float step = unit / (Bytes::longest_input_run - Bytes::run_rounding);
    for (std::size_t block = 0; block < blocks; ++block) {
      const int low = static_cast<int>(lengths[block][0] * to_units) + 1;
      const int high = static_cast<int>(lengths[block][1] * to_units) + 1;
      tiles[block].scales[row][0] = static_cast<std::int16_t>(low);
      tiles[block].scales[row][1] = static_cast<std::int16_t>(high);
      round_block<Wide>(block_at(block), 1 / (step * static_cast<float>(low)),
                        1 / (step * static_cast<float>(high)), tiles[block].values[row]);
    }
    return step;
  }

 private:
  using Floats = typename Set::Floats;
  using Ints = typename Set::Ints;
  using Lane = Lanes<Set>;

  // These keep a row of zeros, or of values whose squares underflow, from dividing by zero.
  static constexpr float smallest_step = 1e-18F;
  static constexpr float smallest_length = 1e-12F;

  [[gnu::always_inline]] static float length_of(const float* run) {
    typename Lane::Tally squares;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < Bytes::run; at += Lane::count) {
      const Floats x = Lane::load(run + at);
      squares.part(at) += x * x;
    }
    return __builtin_sqrtf(squares.total());
  }

  template <typename Wide>
    requires(!sums_fours<Wide>)
  [[gnu::always_inline]] static void round_block(const float* values, float low_scale,
                                                 float high_scale, void* out) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < Bytes::words; at += Lane::count) {
      const auto byte = [&](std::size_t place, float scale) {
        const Floats x = Lane::load(values + place * Bytes::words + at);
        return Ints(x * scale + (Lane::rounder + Bytes::zero)) & 0xFF;
      };
      Lane::store(static_cast<std::uint8_t*>(out) + 4 * at,
                  byte(0, low_scale) | byte(1, low_scale) << 8 | byte(2, high_scale) << 16 |
                      byte(3, high_scale) << 24);
    }
  }

  template <typename Wide>
    requires sums_fours<Wide>
  [[gnu::always_inline]] static void round_block(const float* values, float low_scale,
                                                 float high_scale, void* out) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < Bytes::block; at += panel_width) {
      const float scale = at < Bytes::run ? low_scale : high_scale;
      typename Wide::Ints rounded[Lanes<Wide>::vectors_a_panel];
#pragma GCC unroll 4
      for (std::size_t part = 0; part < Lanes<Wide>::vectors_a_panel; ++part) {
        const auto x = Lanes<Wide>::load(values + at + part * Lanes<Wide>::count);
        rounded[part] = typename Wide::Ints(x * scale + (Lane::rounder + Wide::byte_zero));
      }
      Wide::store_low_bytes(static_cast<std::uint8_t*>(out) + at, rounded);
    }
  }
};

}  // namespace assay
