#ifdef __x86_64__

#include "support/numerics/kernels/avx2.h"

#include "support/numerics/kernels/instruction_set.h"

namespace assay {
namespace {

struct Avx2File;

struct Avx2 : Avx2Floats<Avx2File> {
  static constexpr std::size_t tile_rows = 6;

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

}  // namespace

constinit const Kernels avx2_kernels = kernels_for<Avx2, Precision::sixteen_bits>("avx2");
constinit const Kernels avx2_eight_bit_kernels =
    kernels_for<Unfused<Avx2>, Precision::eight_bits>("avx2");

}  // namespace assay

#endif
