#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include "harness/score/summary.h"
#include "support/random.h"

namespace assay {
namespace {

// From the file to every figure with its interval. The second argument is the size of a group.
void score_predictions(benchmark::State& state) {
  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("assay-{}.jsonl", getpid());
  Random random(0);
  std::string lines;
  for (std::int64_t row = 0; row < state.range(0); ++row) {
    const std::size_t gold = random.below(20);
    const double confidence = random.uniform();
    lines += fmt::format(
        R"({{"id":"c{}","label":"l{}","predicted":"l{}","confidence":{:.4f},"group":"g{}"}})", row,
        gold, random.uniform() < confidence ? gold : random.below(20), confidence,
        row / state.range(1));
    lines += '\n';
  }
  write_atomically(path, lines);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(summarise(load_run(find_run(path), {})));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
  std::filesystem::remove(path);
}

BENCHMARK(score_predictions)
    ->ArgsProduct({{100'000, 1'000'000}, {1, 10}})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

}  // namespace
}  // namespace assay
