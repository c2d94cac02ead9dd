#include <benchmark/benchmark.h>

#include <string_view>

#include "support/numerics/kernels/kernels.h"

namespace assay {
namespace {

// The most that a core can multiply and add: 1,200 steps on 12 sums that wait for nothing.
struct Peak {
  std::string_view kernels;
  std::int64_t bits = 0;  // 32 is floating point.
  std::int64_t products_a_step = 0;
  void (*run)() = nullptr;
};

#define ASSAY_STEPS(step) ".rept 100\n.irp s,0,1,2,3,4,5,6,7,8,9,10,11\n" step "\n.endr\n.endr\n"

#ifdef __x86_64__
#define ASSAY_RUN(step)                                                                        \
  [] {                                                                                         \
    asm volatile("vzeroall\n" ASSAY_STEPS(step) "vzeroupper" ::                                \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                       "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");          \
  }

const std::vector<Peak> peaks{
    {"avx2", 32, 8, ASSAY_RUN("vfmadd231ps %%ymm14, %%ymm15, %%ymm\\s")},
    {"avx2", 16, 16,
     ASSAY_RUN("vpmaddwd %%ymm14, %%ymm15, %%ymm13; vpaddd %%ymm13, %%ymm\\s, %%ymm\\s")},
    {"avx2", 8, 32,
     ASSAY_RUN("vpmaddubsw %%ymm14, %%ymm15, %%ymm13; vpaddw %%ymm13, %%ymm\\s, %%ymm\\s")},
    {"avx512", 32, 16, ASSAY_RUN("vfmadd231ps %%zmm14, %%zmm15, %%zmm\\s")},
    {"avx512", 16, 32, ASSAY_RUN("vpdpwssd %%zmm14, %%zmm15, %%zmm\\s")},
    {"avx512", 8, 64, ASSAY_RUN("vpdpbusd %%zmm14, %%zmm15, %%zmm\\s")}};
#else
const std::vector<Peak> peaks;
#endif

void peak(benchmark::State& state) {
  for (const Peak& one : peaks) {
    if (one.kernels != fastest_kernels().name || one.bits != state.range(0)) continue;
    for ([[maybe_unused]] auto turn : state) one.run();
    return state.SetItemsProcessed(state.iterations() * 1200 * 2 * one.products_a_step);
  }
  state.SkipWithError("the peak is measured only for AVX2 and AVX-512");
}

BENCHMARK(peak)->ArgName("bits")->Arg(32)->Arg(16)->Arg(8);

}  // namespace
}  // namespace assay
