// The one file compiled with -mavx2 -mfma. It must call no inline function that other files share:
// the linker might keep this file's copy, and run it on a processor without AVX2.
#ifdef __x86_64__

#include <immintrin.h>

#include "support/numerics/kernels/instruction_set.h"

namespace assay {
namespace {

struct Avx2 {
  using Floats = float __attribute__((vector_size(32)));
  using Ints = std::int32_t __attribute__((vector_size(32)));
  static constexpr std::size_t tile_rows = 6;

  static Floats multiply_add(Floats a, Floats b, Floats sum) { return _mm256_fmadd_ps(a, b, sum); }
  static Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
  static bool any(Ints mask) { return _mm256_movemask_epi8(__m256i(mask)) != 0; }

  // As intrinsics, GCC does a tile's multiplications first, and runs out of registers. Two
  // multiplications and then two additions is the order that Zen 3 spreads best over its pipes.
  [[gnu::target("avx2")]] static void add_short_products(Ints a, Ints b, Ints c, Ints& ab,
                                                         Ints& ac) {
    Ints product;
    asm("vpmaddwd %4, %3, %2\n\tvpmaddwd %5, %3, %3\n\tvpaddd %2, %0, %0\n\tvpaddd %3, %1, %1"
        : "+x"(ab), "+x"(ac), "=&x"(product), "+&x"(a)
        : "x"(b), "x"(c));
  }

  [[gnu::target("avx2")]] static void add_byte_products(Ints a, Ints b, Ints c, Ints& ab,
                                                        Ints& ac) {
    Ints product;
    asm("vpmaddubsw %4, %3, %2\n\tvpmaddubsw %5, %3, %3\n\tvpaddw %2, %0, %0\n\tvpaddw %3, %1, %1"
        : "+x"(ab), "+x"(ac), "=&x"(product), "+&x"(a)
        : "x"(b), "x"(c));
  }
};

struct UnfusedAvx2 : Avx2 {
  static Floats multiply_add(Floats a, Floats b, Floats sum) { return a * b + sum; }
};

}  // namespace

constinit const Kernels avx2_kernels = kernels_for<Avx2>("avx2", Precision::sixteen_bits);
constinit const Kernels avx2_eight_bit_kernels =
    kernels_for<UnfusedAvx2>("avx2", Precision::eight_bits);

}  // namespace assay

#endif
