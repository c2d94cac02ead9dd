#pragma once

#include <cstddef>
#include <cstdint>

#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/lanes.h"

namespace assay {

// What is no matrix product. kernels.h says what each function does.
template <typename Set>
class Elementwise {
 public:
  static float dot(const float* a, const float* b, std::size_t count) {
    Floats sums[Lane::vectors_a_panel] = {};
    std::size_t at = 0;
    for (; at + panel_width <= count; at += panel_width) {
#pragma GCC unroll 4
      for (std::size_t part = 0; part < Lane::vectors_a_panel; ++part) {
        const std::size_t from = at + part * Lane::count;
        sums[part] += Lane::load(a + from) * Lane::load(b + from);
      }
    }
    float sum = 0;
    for (; at < count; ++at) sum += a[at] * b[at];
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < panel_width; ++lane) {
      sum += sums[lane / Lane::count][lane % Lane::count];
    }
    return sum;
  }

  static void add_scaled(float* sums, float factor, const float* values, std::size_t count) {
    std::size_t at = 0;
    for (; at + Lane::count <= count; at += Lane::count) {
      Lane::store(sums + at, Lane::load(sums + at) + factor * Lane::load(values + at));
    }
    for (; at < count; ++at) sums[at] += factor * values[at];
  }

  static std::size_t first_above(const PanelRow* rows, std::size_t count, const PanelRow& bars) {
    for (std::size_t row = 0; row < count; ++row) {
      Ints above{};
#pragma GCC unroll 4
      for (std::size_t at = 0; at < panel_width; at += Lane::count) {
        above |= Lane::load(rows[row].column + at) > Lane::load(bars.column + at);
      }
      if (Set::any(above)) return row;
    }
    return count;
  }

  static void softmax(PanelRow* rows, std::size_t count, float scale) {
    const float to_base_two = scale * 1.44269504F;
    for (std::size_t at = 0; at < panel_width; at += Lane::count) {
      Floats largest = Lane::load(rows[0].column + at);
      for (std::size_t row = 1; row < count; ++row) {
        largest = Set::larger(largest, Lane::load(rows[row].column + at));
      }
      Floats total{};
      for (std::size_t row = 0; row < count; ++row) {
        const Floats power = two_to((Lane::load(rows[row].column + at) - largest) * to_base_two);
        Lane::store(rows[row].column + at, power);
        total += power;
      }
      const Floats share = 1 / total;
#pragma GCC unroll 4
      for (std::size_t row = 0; row < count; ++row) {
        Lane::store(rows[row].column + at, Lane::load(rows[row].column + at) * share);
      }
    }
  }

  // Abramowitz and Stegun 7.1.28: erfc(z) is a polynomial to the power -16, within 3e-7.
  static void gelu(float* values, std::size_t count) {
    for (std::size_t at = 0; at < count; at += Lane::count) {
      const Floats x = Lane::load(values + at);
      const Floats size = Lane::magnitude(x);
      Floats base = polynomial(size * 0.70710678F, 1.0F, 0.0705230784F, 0.0422820123F,
                               0.0092705272F, 0.0001520143F, 0.0002765672F, 0.0000430638F);
      base *= base;
      base *= base;
      base *= base;
      Lane::store(values + at, (x + size - size / (base * base)) * 0.5F);
    }
  }

  static void add_and_normalise(float* values, const float* addend, const Normalisation& how) {
    typename Lane::Tally sum;
    for (std::size_t at = 0; at < how.width; at += Lane::count) {
      const Floats x = Lane::load(values + at) + Lane::load(addend + at);
      Lane::store(values + at, x);
      sum.part(at) += x;
    }
    const float mean = sum.total() / static_cast<float>(how.width);
    // So that the padding adds nothing to the variance. Its gain makes it zero again.
    for (std::size_t at = how.width; at % Lane::count != 0; ++at) values[at] = mean;
    typename Lane::Tally squares;
    for (std::size_t at = 0; at < how.width; at += Lane::count) {
      const Floats gap = Lane::load(values + at) - mean;
      squares.part(at) = Set::multiply_add(gap, gap, squares.part(at));
    }
    const float variance = squares.total() / static_cast<float>(how.width);
    const float scale = 1 / __builtin_sqrtf(variance + how.epsilon);
    for (std::size_t at = 0; at < how.width; at += Lane::count) {
      const Floats standard = (Lane::load(values + at) - mean) * scale;
      Lane::store(values + at, Set::multiply_add(standard, Lane::load(how.gain + at),
                                                 Lane::load(how.bias + at)));
    }
  }

 private:
  using Floats = typename Set::Floats;
  using Ints = typename Set::Ints;
  using Lane = Lanes<Set>;

  // The constant comes first.
  template <typename... Higher>
  [[gnu::always_inline]] static Floats polynomial(Floats x, float lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
      return Lane::all(lowest);
    } else {
      return Set::multiply_add(polynomial(x, higher...), x, Lane::all(lowest));
    }
  }

  // For x <= 0, within 4 parts in a million. It stops at 2^-64, since subnormal numbers are slow.
  [[gnu::always_inline]] static Floats two_to(Floats x) {
    x = Set::larger(Lane::all(-64), x);
    const Floats whole = x + Lane::rounder;
    const Floats fraction = x - (whole - Lane::rounder);
    const auto power = Floats((Ints(whole) + 127) << 23);
    return power * polynomial(fraction, 1.0F, 0.69314718F, 0.24022651F, 0.05550411F, 0.00961813F,
                              0.00133336F);
  }
};

}  // namespace assay
