#pragma once

#include "support/numerics/kernels/elementwise.h"
#include "support/numerics/kernels/fixed_products.h"
#include "support/numerics/kernels/kernels.h"
#include "support/numerics/kernels/products.h"
#include "support/numerics/kernels/rounding.h"

namespace assay {

// The kernels are written once, over an instruction set that gives:
//   Floats, Ints           vector types, both of 4 lanes or of 8
//   tile_rows              the rows of a panel whose sums fit in its registers
//   multiply_add, larger, any
//   add_short_products     (a, b, c, ab, ac): in each lane, ab += a . b and ac += a . c, the dot
//                          products of two 16-bit integers
//   add_byte_products      the same in each half of a lane, wrapping, where `a` has two unsigned
//                          bytes and the others signed ones
template <typename Set>
consteval Kernels kernels_for(const char* name, Precision precision) {
  return {.name = name,
          .precision = precision,
          .multiply = Products<Set>::multiply,
          .multiply_shorts = FixedProducts<Set>::template multiply<Shorts>,
          .multiply_bytes = FixedProducts<Set>::template multiply<Bytes>,
          .dot_ceilings = Products<Set>::dot_ceilings,
          .round_to_shorts = Rounding<Set>::to_shorts,
          .round_to_bytes = Rounding<Set>::to_bytes,
          .dot = Elementwise<Set>::dot,
          .add_scaled = Elementwise<Set>::add_scaled,
          .first_above = Elementwise<Set>::first_above,
          .softmax = Elementwise<Set>::softmax,
          .gelu = Elementwise<Set>::gelu,
          .add_and_normalise = Elementwise<Set>::add_and_normalise};
}

extern const Kernels avx2_kernels;
extern const Kernels avx2_eight_bit_kernels;

}  // namespace assay
