#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "support/numerics/kernels/kernels.h"

namespace assay {

template <typename Set>
constexpr bool sums_fours = requires { Set::byte_zero; };

// Moves between memory, scalars and the vectors of an instruction set.
template <typename Set>
struct Lanes {
  using Floats = typename Set::Floats;

  static constexpr std::size_t count = sizeof(Floats) / sizeof(float);
  static constexpr std::size_t vectors_a_panel = panel_width / count;

  // Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits.
  static constexpr float rounder = 0x1.8p23F;

  template <typename Value = Floats>
  static Value load(const void* from) {
    Value value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }

  template <typename Value>
  static void store(void* to, Value value) {
    std::memcpy(to, &value, sizeof value);
  }

  static Floats all(float value) { return value - Floats{}; }

  static typename Set::Ints everywhere(const void* four_bytes) {
    return typename Set::Ints{} + load<std::int32_t>(four_bytes);
  }

  static Floats magnitude(Floats x) { return Floats(typename Set::Ints(x) & 0x7FFFFFFF); }

  static float sum(Floats values) {
    return fold(values, [](auto a, auto b) { return a + b; });
  }

  static float largest(Floats values) {
    return fold(values, [](auto a, auto b) { return a > b ? a : b; });
  }

  // A running sum in eight lanes, so that every instruction set adds in the same order.
  struct Tally {
    static constexpr std::size_t lanes = 8;
    Floats parts[lanes / count] = {};

    // Where the vector that starts at value `at` is added.
    Floats& part(std::size_t at) { return parts[at % lanes / count]; }

    float total() const {
      if constexpr (count == lanes) return sum(parts[0]);
      return sum(parts[0]) + sum(parts[lanes / count - 1]);
    }
  };

  // As a tree: neighbours, then pairs, then fours.
  [[gnu::always_inline]] static float fold(Floats x, auto join) {
    if constexpr (count == 4) {
      return join(join(x[0], x[1]), join(x[2], x[3]));
    } else {
      static_assert(count == 8);
      x = join(x, __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6));
      x = join(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
      return join(x[0], x[4]);
    }
  }
};

}  // namespace assay
