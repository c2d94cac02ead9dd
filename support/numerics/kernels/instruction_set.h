#pragma once

#include "support/numerics/kernels/elementwise.h"
#include "support/numerics/kernels/fixed_products.h"
#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/products.h"
#include "support/numerics/kernels/rounding.h"

namespace assay {

// The kernels are written once, over an instruction set that gives:
//   Floats, Ints           vector types, both of 4, 8 or 16 lanes
//   float_rows, tile_rows  the rows whose sums fit in its registers, in float32 and in fixed point
//   multiply_add, larger, any
//   add_short_products     (a, b, c, ab, ac): in each lane, ab += a . b and ac += a . c, the dot
//                          products of two 16-bit integers. Without it, linear maps use float32
// and to multiply bytes in pairs:
//   add_byte_products      as for shorts in each half of a lane, wrapping, where `a` has two
//                          unsigned bytes and the others signed ones
// or in fours:
//   byte_zero              128 if inputs are to be unsigned, else 0
//   store_low_bytes        (to, vectors): the low byte of each of a panel's 16 lanes
//   add_four_products      (run, word, weights, sum): in each lane, sum += the run's word . weights
//   add_scaled_run         (run, scale, sum): sum += the low 16 bits of run, signed, times scale
//
// `Narrow` has at most 8 lanes. It does what sums along a row, whose order must not vary.
template <typename Set, Precision Bits, typename Narrow = Set>
consteval Kernels kernels_for(const char* name) {
  Kernels kernels{.name = name,
                  .precision = Bits,
                  .byte_sums = sums_fours<Set> ? ByteSums::fours : ByteSums::pairs,
                  .multiply = Products<Set>::multiply,
                  .dot_ceilings = Products<Narrow>::dot_ceilings,
                  .dot = Elementwise<Narrow>::dot,
                  .add_scaled = Elementwise<Narrow>::add_scaled,
                  .first_above = Elementwise<Set>::first_above,
                  .softmax = Elementwise<Set>::softmax,
                  .gelu = Elementwise<Set>::gelu,
                  .add_and_normalise = Elementwise<Narrow>::add_and_normalise};
  if constexpr (Bits == Precision::eight_bits) {
    kernels.multiply_bytes = FixedProducts<Set>::template multiply<Bytes>;
    kernels.round_to_bytes = Rounding<Narrow>::template to_bytes<Set>;
  } else if constexpr (requires { &Set::add_short_products; }) {
    kernels.multiply_shorts = FixedProducts<Set>::template multiply<Shorts>;
    kernels.round_to_shorts = Rounding<Narrow>::to_shorts;
  }
  return kernels;
}

// The same instructions for the 8-bit kernels, which fuse nothing.
template <typename Set>
struct Unfused : Set {
  using Floats = typename Set::Floats;
  static Floats multiply_add(Floats a, Floats b, Floats sum) { return a * b + sum; }
};

// Each is in a file of its own, compiled for those instructions. Such a file must call no inline
// function that others share: the linker might keep its copy, and run it on any processor.
extern const Kernels avx2_kernels;
extern const Kernels avx2_eight_bit_kernels;
extern const Kernels avx512_kernels;
extern const Kernels avx512_eight_bit_kernels;
extern const Kernels neon_eight_bit_kernels;

}  // namespace assay
