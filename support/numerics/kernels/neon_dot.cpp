#ifdef __aarch64__

#include "support/numerics/kernels/instruction_set.h"
#include "support/numerics/kernels/neon.h"

namespace assay {
namespace {

struct NeonDotFile;

struct NeonDot : NeonFloats<NeonDotFile> {
  static constexpr std::size_t tile_rows = 3;
  static constexpr int byte_zero = 0;

  static void store_low_bytes(std::uint8_t* to, const Ints* vectors) {
    const auto halves = [&](std::size_t at) {
      return uint8x16_t(vuzp1q_u16(uint16x8_t(vectors[at]), uint16x8_t(vectors[at + 1])));
    };
    vst1q_u8(to, vuzp1q_u8(halves(0), halves(2)));
  }

  // One load serves four words, once the loop over them is unrolled.
  [[gnu::always_inline]] static void add_four_products(const std::uint8_t* run, std::size_t word,
                                                       Ints weights, Ints& sum) {
    const auto inputs = Lanes<NeonDot>::load<int8x16_t>(run + word / 4 * 16);
    const auto bytes = int8x16_t(weights);
    sum = word % 4 == 0   ? vdotq_laneq_s32(sum, bytes, inputs, 0)
          : word % 4 == 1 ? vdotq_laneq_s32(sum, bytes, inputs, 1)
          : word % 4 == 2 ? vdotq_laneq_s32(sum, bytes, inputs, 2)
                          : vdotq_laneq_s32(sum, bytes, inputs, 3);
  }

  // Unsigned, since the unread rows of a tile are left-overs, which keep no bounds.
  static void add_scaled_run(Ints run, Ints scale, Ints& sum) {
    sum = Ints(vmlaq_u32(uint32x4_t(sum), uint32x4_t(run), uint32x4_t(scale)));
  }
};

}  // namespace

constinit const Kernels neon_eight_bit_kernels =
    kernels_for<Unfused<NeonDot>, Precision::eight_bits>("neon_dot");

}  // namespace assay

#endif
