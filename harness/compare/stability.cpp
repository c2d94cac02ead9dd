#include "harness/compare/stability.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay {
namespace {

// A deviation that is exactly on a bound must not cross it by rounding.
constexpr double rounding = 1e-12;

Severity severity_of(double stddev) {
  if (stddev < 0.30 - rounding) return Severity::low;
  return stddev < 0.45 - rounding ? Severity::medium : Severity::high;
}

void judge_scores(const StabilityBounds& bounds, bool has_passes, CaseStability& result) {
  std::vector<double>& scores = result.repeats.scores;
  std::ranges::sort(scores);  // So that the order of the rows cannot change a digit.
  const double mean = scores.front() == scores.back()
                          ? scores.front()
                          : std::accumulate(scores.begin(), scores.end(), 0.0) / scores.size();
  double squares = 0;
  for (const double score : scores) squares += (score - mean) * (score - mean);
  result.count = scores.size();
  result.mean_score = mean;
  result.score_stddev = result.stddev = std::sqrt(squares / scores.size());
  if ((!has_passes || bounds.max_stddev) && result.count >= bounds.min_runs &&
      result.stddev > bounds.max_stddev.value_or(default_max_stddev) + rounding) {
    result.severity = severity_of(result.stddev);
  }
}

void judge_passes(const StabilityBounds& bounds, CaseStability& result) {
  const double passed = result.repeats.passed;
  result.count = result.repeats.passed + result.repeats.failed;
  const double rate = passed / result.count;
  result.pass_rate = rate;
  result.stddev = std::sqrt(passed * result.repeats.failed) / result.count;
  if (result.count >= bounds.min_runs && rate >= bounds.flaky_low && rate <= bounds.flaky_high) {
    result.severity = std::max(result.severity, severity_of(result.stddev));
  }
}

CaseStability judge(RepeatedCase repeats, const StabilityBounds& bounds) {
  const bool has_passes = repeats.passed + repeats.failed > 0;
  CaseStability result{.repeats = std::move(repeats)};
  if (!result.repeats.scores.empty()) judge_scores(bounds, has_passes, result);
  if (has_passes) judge_passes(bounds, result);
  return result;
}

}  // namespace

Stability stability_of(const Path& path, const StabilityBounds& bounds,
                       const PredictionFileOptions& options) {
  if (bounds.flaky_low > bounds.flaky_high) {
    throw Error(fmt::format("--flaky-low ({}) is above --flaky-high ({})", bounds.flaky_low,
                            bounds.flaky_high));
  }
  Stability stability{.bounds = bounds};
  for (RepeatedCase& repeats : read_repeats(path, options, bounds.max_stddev.has_value())) {
    const CaseStability& result = stability.cases.emplace_back(judge(std::move(repeats), bounds));
    if (result.severity != Severity::stable) stability.flakes.push_back(stability.cases.size() - 1);
    if (result.count < bounds.min_runs) ++stability.too_few;
  }
  if (std::ranges::all_of(stability.cases,
                          [](const CaseStability& item) { return item.count < 2; })) {
    throw Error(Place{input_name(path)}, "no case here is repeated",
                {"make a run with `assay eval --repeats 5`, or give rows that share an id"});
  }
  std::ranges::stable_sort(stability.flakes, std::greater{}, [&](std::size_t at) {
    return std::pair(stability.cases[at].severity, stability.cases[at].stddev);
  });
  if (stability.too_few > 0) {
    options.notify(
        fmt::format("{} with fewer than {} repeats cannot be called flaky; --min-runs sets that",
                    counted(stability.too_few, "case"), bounds.min_runs));
  }
  const auto has_scores = [](const CaseStability& item) { return item.mean_score.has_value(); };
  if (bounds.max_stddev && std::ranges::none_of(stability.cases, has_scores)) {
    options.notify("--max-stddev is for scores, and there are none here");
  }
  return stability;
}

}  // namespace assay
