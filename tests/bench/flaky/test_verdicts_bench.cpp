#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "flaky/report/tests_report.h"
#include "support/random.h"

namespace assay::flaky {
namespace {

// 10,000 tests by 200 runs, from results in memory to JSON. The argument is failures in a thousand.
void judge_test_history(benchmark::State& state) {
  TestAnalysis analysis;
  TestHistory& history = analysis.history;
  history.tests.resize(10'000);
  for (std::size_t test = 0; test < history.tests.size(); ++test) {
    history.tests[test].id = history.tests[test].name = fmt::format("shop.cart::test_{}", test);
  }
  Random random(0);
  for (int at = 0; at < 200; ++at) {
    TestRun& run = history.runs.emplace_back();
    run.commit = fmt::format("{:040x}", at / 2);
    run.time = at;
    run.seed = std::to_string(at);
    for (std::uint32_t test = 0; test < history.tests.size(); ++test) {
      const bool failed = std::cmp_less(random.below(1000), state.range(0));
      run.results.push_back({test, no_failure, failed ? TestStatus::failed : TestStatus::passed});
    }
  }
  for ([[maybe_unused]] auto iteration : state) {
    analysis.findings = judge_tests(history, {}, {});
    benchmark::DoNotOptimize(pretty_json(Json(TestsReport{&analysis})));
  }
}
BENCHMARK(judge_test_history)->Arg(10)->Arg(500)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace assay::flaky
