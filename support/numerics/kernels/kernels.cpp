#include "support/numerics/kernels/kernels.h"

#include "support/numerics/kernels/instruction_set.h"
#include "support/numerics/kernels/neon.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif
#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace assay {
namespace {

// What the compiler makes of 128-bit vectors on any processor.
struct Portable {
  using Floats = float __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));
  static constexpr std::size_t float_rows = 3;

  static Floats multiply_add(Floats a, Floats b, Floats sum) { return a * b + sum; }
  static Floats larger(Floats a, Floats b) { return a > b ? a : b; }
  static bool any(Ints mask) { return (mask[0] | mask[1] | mask[2] | mask[3]) != 0; }
};

struct PortableFixed : Portable {
  static constexpr std::size_t tile_rows = 3;

  // The unread rows of a tile are left-overs, which keep no bounds.
  static Ints wrapping_sum(Ints a, Ints b) {
    using Wrapping = std::uint32_t __attribute__((vector_size(16)));
    return Ints(Wrapping(a) + Wrapping(b));
  }

  static void add_short_products(Ints a, Ints b, Ints c, Ints& ab, Ints& ac) {
    ab = wrapping_sum(ab, (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16));
    ac = wrapping_sum(ac, (a << 16 >> 16) * (c << 16 >> 16) + (a >> 16) * (c >> 16));
  }

  static void add_byte_products(Ints a, Ints b, Ints c, Ints& ab, Ints& ac) {
    using Signed = std::int16_t __attribute__((vector_size(16)));
    using Wrapping = std::uint16_t __attribute__((vector_size(16)));
    const auto add = [a](Ints weights, Ints sum) {
      return Ints(Wrapping(sum) + (Wrapping(a) & 0xFF) * Wrapping(Signed(weights) << 8 >> 8) +
                  (Wrapping(a) >> 8) * Wrapping(Signed(weights) >> 8));
    };
    ab = add(b, ab);
    ac = add(c, ac);
  }
};

constexpr Kernels portable_kernels = kernels_for<Portable, Precision::sixteen_bits>("portable");
constexpr Kernels portable_eight_bit_kernels =
    kernels_for<PortableFixed, Precision::eight_bits>("portable");

#ifdef __x86_64__
struct Sse2 : PortableFixed {
  static void add_short_products(Ints a, Ints b, Ints c, Ints& ab, Ints& ac) {
    ab = wrapping_sum(ab, Ints(_mm_madd_epi16(__m128i(a), __m128i(b))));
    ac = wrapping_sum(ac, Ints(_mm_madd_epi16(__m128i(a), __m128i(c))));
  }
};

constexpr Kernels sse2_kernels = kernels_for<Sse2, Precision::sixteen_bits>("sse2");
#endif

#ifdef __aarch64__
constexpr Kernels neon_kernels = kernels_for<NeonFloats<Portable>, Precision::sixteen_bits>("neon");

bool has_dot_products() {
#ifdef __linux__
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#elif defined(__ARM_FEATURE_DOTPROD)
  return true;
#else
  return false;
#endif
}
#endif

}  // namespace

std::vector<const Kernels*> usable_kernels(Precision precision) {
  const bool eight = precision == Precision::eight_bits;
  std::vector<const Kernels*> usable{eight ? &portable_eight_bit_kernels : &portable_kernels};
#ifdef __x86_64__
  if (!eight) usable.push_back(&sse2_kernels);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    usable.push_back(eight ? &avx2_eight_bit_kernels : &avx2_kernels);
  }
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    usable.push_back(eight ? &avx512_eight_bit_kernels : &avx512_kernels);
  }
#endif
#ifdef __aarch64__
  if (!eight) usable.push_back(&neon_kernels);
  if (eight && has_dot_products()) usable.push_back(&neon_eight_bit_kernels);
#endif
  return usable;
}

const Kernels& fastest_kernels(Precision precision) { return *usable_kernels(precision).back(); }

}  // namespace assay
