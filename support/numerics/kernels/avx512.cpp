#ifdef __x86_64__

#include "support/numerics/kernels/avx2.h"
#include "support/numerics/kernels/instruction_set.h"

namespace assay {
namespace {

// With VNNI, whose instructions multiply and add at once.
struct Avx512 {
  using Floats = float __attribute__((vector_size(64)));
  using Ints = std::int32_t __attribute__((vector_size(64)));
  static constexpr std::size_t float_rows = 8;
  static constexpr std::size_t tile_rows = 6;
  static constexpr int byte_zero = Bytes::zero;

  static Floats multiply_add(Floats a, Floats b, Floats sum) { return _mm512_fmadd_ps(a, b, sum); }
  static Floats larger(Floats a, Floats b) { return _mm512_maskz_max_ps(0xFFFF, a, b); }
  static bool any(Ints mask) { return _mm512_test_epi32_mask(__m512i(mask), __m512i(mask)) != 0; }

  static void store_low_bytes(std::uint8_t* to, const Ints* vectors) {
    Lanes<Avx512>::store(to, _mm512_maskz_cvtepi32_epi8(0xFFFF, __m512i(*vectors)));
  }

  // As intrinsics, GCC 12 copies each sum from register to register around the instruction.
  [[gnu::target("avx512vnni")]] static void add_short_products(Ints a, Ints b, Ints c, Ints& ab,
                                                               Ints& ac) {
    asm("vpdpwssd %3, %2, %0\n\tvpdpwssd %4, %2, %1"
        : "+&v"(ab), "+v"(ac)
        : "v"(a), "v"(b), "v"(c));
  }

  [[gnu::target("avx512vnni")]] static void add_four_products(const std::uint8_t* run,
                                                              std::size_t word, Ints weights,
                                                              Ints& sum) {
    const Ints inputs = Lanes<Avx512>::everywhere(run + 4 * word);
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(inputs), "v"(weights));
  }

  // A scale is under 2^15, so the high halves multiply to nothing.
  [[gnu::target("avx512vnni")]] static void add_scaled_run(Ints run, Ints scale, Ints& sum) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(run), "v"(scale));
  }
};

using Half = Avx2Floats<Avx512>;

}  // namespace

constinit const Kernels avx512_kernels =
    kernels_for<Avx512, Precision::sixteen_bits, Half>("avx512");
constinit const Kernels avx512_eight_bit_kernels =
    kernels_for<Unfused<Avx512>, Precision::eight_bits, Unfused<Half>>("avx512");

}  // namespace assay

#endif
