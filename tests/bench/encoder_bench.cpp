#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "classifiers/embedders/dense_search.h"
#include "classifiers/encoder/encoder.h"
#include "support/random.h"

namespace assay {
namespace {

// ASSAY_BENCH_MODEL names a model's folder.
const char* model_folder(benchmark::State& state) {
  const char* folder = std::getenv("ASSAY_BENCH_MODEL");
  if (folder == nullptr) state.SkipWithError("set ASSAY_BENCH_MODEL to a model's folder");
  return folder;
}

void encoder_load(benchmark::State& state) {
  const char* folder = model_folder(state);
  for ([[maybe_unused]] auto turn : state) {
    benchmark::DoNotOptimize(BertEncoder(folder).dimensions());
  }
}

Vectors time_encoding(benchmark::State& state, const std::vector<TokenIds>& sequences) {
  const char* folder = model_folder(state);
  if (folder == nullptr) return {};
  const Precision precision = state.range(1) == 8 ? Precision::eight_bits : Precision::sixteen_bits;
  const BertEncoder encoder(folder, fastest_kernels(precision));
  Vectors vectors;
  for ([[maybe_unused]] auto turn : state) {
    vectors = encoder.encode(sequences, Pooling::mean, state.range(0));
  }
  state.SetItemsProcessed(state.iterations() * sequences.size());
  return vectors;
}

void encode_made_up(benchmark::State& state) {
  Random random(1);
  std::vector sequences(4096 / state.range(2), TokenIds(state.range(2)));
  for (TokenIds& tokens : sequences) {
    for (std::int32_t& token : tokens) token = 1000 + random.below(5000);
  }
  time_encoding(state, sequences);
}

// For peers/encoder.py: the file ASSAY_BENCH_TOKENS has a sequence a line, and gets their vectors
// beside it.
void encode_given(benchmark::State& state) {
  const char* path = std::getenv("ASSAY_BENCH_TOKENS");
  if (path == nullptr) return state.SkipWithError("peers/encoder.py runs this one");
  std::vector<TokenIds> sequences;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream numbers(line);
    sequences.emplace_back(std::istream_iterator<int>(numbers), std::istream_iterator<int>());
  }
  const std::vector<float> values = time_encoding(state, sequences).values;
  write_atomically(Path(path).replace_extension("f32"),
                   {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

Vectors random_vectors(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Vectors vectors{384, std::vector<float>(count * 384)};
  for (float& value : vectors.values) value = static_cast<float>(random.uniform() - 0.5);
  return vectors;
}

void dense_search(benchmark::State& state) {
  const Vectors stored = random_vectors(100'000, 1);
  const Vectors queries = random_vectors(state.range(1), 2);
  const auto threads = static_cast<std::size_t>(state.range(0));
  for ([[maybe_unused]] auto turn : state) {
    benchmark::DoNotOptimize(search_dense(stored, queries, {.count = 10, .threads = threads}));
  }
  state.SetItemsProcessed(state.iterations() * queries.size());
}

#ifdef __x86_64__
// The most that a core can do in float32: fused multiply-adds that wait for nothing.
void float_peak(benchmark::State& state) {
  if (std::string_view(fastest_kernels().name) != "avx2") return state.SkipWithError("needs AVX2");
  constexpr std::int64_t rounds = 1'000'000;
  for ([[maybe_unused]] auto turn : state) {
    for (std::int64_t round = 0; round < rounds; round += 100) {
      asm volatile(
          "vzeroall\n.rept 100\n.irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n"
          "vfmadd231ps %%ymm14, %%ymm15, %%ymm\\sum\n.endr\n.endr\nvzeroupper" ::
              : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
    }
  }
  state.SetItemsProcessed(state.iterations() * rounds * 12 * 16);
}

// The same in 16-bit fixed point, where a multiplication and its addition are two instructions.
void fixed_peak(benchmark::State& state) {
  if (std::string_view(fastest_kernels().name) != "avx2") return state.SkipWithError("needs AVX2");
  constexpr std::int64_t rounds = 1'000'000;
  for ([[maybe_unused]] auto turn : state) {
    for (std::int64_t round = 0; round < rounds; round += 20) {
      asm volatile(
          ".rept 20\n.irp sum,0,1,2,3,4,5,6,7,8,9,10,11\nvpmaddwd %%ymm14, %%ymm15, %%ymm13\n"
          "vpaddd %%ymm13, %%ymm\\sum, %%ymm\\sum\n.endr\n.endr" ::
              : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                "xmm10", "xmm11", "xmm13");
    }
  }
  asm volatile("vzeroupper");
  state.SetItemsProcessed(state.iterations() * rounds * 12 * 32);
}

BENCHMARK(float_peak);
BENCHMARK(fixed_peak);
#endif

void on_all_threads(benchmark::internal::Benchmark* one) {
  one->MeasureProcessCPUTime()->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(encoder_load)->Apply(on_all_threads);
BENCHMARK(encode_made_up)
    ->ArgNames({"threads", "bits", "tokens"})
    ->ArgsProduct({{1, 2}, {16, 8}, {16, 256}})
    ->Apply(on_all_threads);
BENCHMARK(encode_given)
    ->ArgNames({"threads", "bits"})
    ->ArgsProduct({{1, 2, 4, 8}, {16, 8}})
    ->Apply(on_all_threads);
BENCHMARK(dense_search)
    ->ArgNames({"threads", "queries"})
    ->ArgsProduct({{1, 2, 4, 8}, {1, 512}})
    ->Apply(on_all_threads);

}  // namespace
}  // namespace assay
