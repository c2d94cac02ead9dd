#pragma once

#ifdef __aarch64__

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

namespace assay {

// `File` is a type that one file alone knows, so that no other shares what is compiled there.
// NEON multiplies shorts no faster than floats, so it is given no way to.
template <typename File>
struct NeonFloats {
  using Floats = float __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));
  static constexpr std::size_t float_rows = 5;

  static Floats multiply_add(Floats a, Floats b, Floats sum) { return vfmaq_f32(sum, a, b); }
  static Floats larger(Floats a, Floats b) { return vmaxq_f32(a, b); }
  static bool any(Ints mask) { return vmaxvq_u32(uint32x4_t(mask)) != 0; }
};

}  // namespace assay

#endif
