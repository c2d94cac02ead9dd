#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <string>

#include "flaky/clusters/failure_clusters.h"
#include "support/random.h"

namespace assay::flaky {
namespace {

// Ten failures a fault; or one class, one place and one opening for all, which only MinHash parts.
enum class Faults { separate, crowded };

std::string made_up_words(Random& random, int count) {
  std::string text;
  while (count-- > 0) {
    text += ' ';
    for (int letter = 0; letter < 6; ++letter) text += static_cast<char>('g' + random.below(20));
  }
  return text;
}

// No two failures are equal, even once normalised.
TestHistory failures_of(Faults kind, std::uint32_t count) {
  std::string framework;
  for (int depth = 0; depth < 20; ++depth) {
    framework += fmt::format("\n\tat org.junit.Runner.step{0}(Runner.java:{0})", depth);
  }
  Random random(1);
  TestHistory history;
  history.runs.emplace_back();
  std::string fault = made_up_words(random, 14);
  std::string place = "total";
  for (std::uint32_t at = 0; at < count; ++at) {
    if (kind == Faults::separate && at % 10 == 0) {
      fault = made_up_words(random, 14);
      place = made_up_words(random, 1).substr(1);
    }
    const std::string message = fault + made_up_words(random, kind == Faults::separate ? 1 : 3);
    history.tests.push_back({.id = std::to_string(at)});
    history.failures.push_back(
        {.trace = fmt::format("IllegalStateException:{}\n\tat shop.Cart.{}(Cart.java:{}){}",
                              message, place, at, framework)});
    history.runs[0].results.push_back({at, at, TestStatus::failed});
  }
  return history;
}

void clusters(benchmark::State& state, Faults kind) {
  const TestHistory history = failures_of(kind, static_cast<std::uint32_t>(state.range(0)));
  for ([[maybe_unused]] const auto turn : state) {
    state.counters["clusters"] = static_cast<double>(cluster_failures(history, {}).size());
  }
}

void failure_counts(benchmark::internal::Benchmark* sized) {
  sized->Arg(5'000)->Arg(50'000)->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(clusters, separate, Faults::separate)->Apply(failure_counts);
BENCHMARK_CAPTURE(clusters, crowded, Faults::crowded)->Apply(failure_counts);

}  // namespace
}  // namespace assay::flaky
