#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

namespace assay {

// `File` is a type that one file alone knows, so that no other shares what is compiled there.
template <typename File>
struct Avx2Floats {
  using Floats = float __attribute__((vector_size(32)));
  using Ints = std::int32_t __attribute__((vector_size(32)));
  static constexpr std::size_t float_rows = 6;

  static Floats multiply_add(Floats a, Floats b, Floats sum) { return _mm256_fmadd_ps(a, b, sum); }
  static Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
  static bool any(Ints mask) { return _mm256_movemask_epi8(__m256i(mask)) != 0; }
};

}  // namespace assay

#endif
