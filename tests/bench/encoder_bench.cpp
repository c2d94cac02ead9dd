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
    benchmark::DoNotOptimize(Encoder(folder).config().width);
  }
}

Vectors time_encoding(benchmark::State& state, const std::vector<TokenSequence>& sequences) {
  const char* folder = model_folder(state);
  if (folder == nullptr) return {};
  const Precision precision = state.range(1) == 8 ? Precision::eight_bits : Precision::sixteen_bits;
  const Encoder encoder(folder, fastest_kernels(precision));
  state.SetLabel(fastest_kernels(precision).name);
  Vectors vectors;
  for ([[maybe_unused]] auto turn : state) {
    vectors = encoder.encode(sequences, Pooling::mean, state.range(0));
  }
  state.SetItemsProcessed(state.iterations() * sequences.size());
  return vectors;
}

void encode_made_up(benchmark::State& state) {
  Random random(1);
  std::vector sequences(4096 / state.range(2), TokenSequence{TokenIds(state.range(2))});
  for (TokenSequence& sequence : sequences) {
    for (std::int32_t& token : sequence.ids) token = 1000 + random.below(5000);
  }
  time_encoding(state, sequences);
}

// For scripts/benchmark: the file ASSAY_BENCH_TOKENS has a sequence a line, and gets their vectors
// beside it.
void encode_given(benchmark::State& state) {
  const char* path = std::getenv("ASSAY_BENCH_TOKENS");
  if (path == nullptr) return state.SkipWithError("scripts/benchmark runs this one");
  std::vector<TokenSequence> sequences;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream numbers(line);
    sequences.push_back({TokenIds(std::istream_iterator<int>(numbers), {})});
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
