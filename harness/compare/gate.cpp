#include "harness/compare/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/compare/baseline.h"
#include "harness/compare/regression.h"
#include "support/text.h"

namespace assay {
namespace {

constexpr double bound_slack = 1e-12;

LoadedRun load_finished(const RunSource& source, const LoadOptions& options) {
  LoadedRun run = load_run(source, options);
  if (const auto lost = run.totals.errors_by_kind.find(transport_failure);
      lost != run.totals.errors_by_kind.end()) {
    throw Error(Place{source.path.string()},
                fmt::format("the run is unfinished: {} never got through",
                            counted(lost->second, "request")),
                {"the command that made it asks them again"});
  }
  return run;
}

bool is_part_by_design(const LoadedRun& run) {
  if (!run.source.record) return false;
  const RunSettings& settings = run.source.record->settings;
  return settings.limit || settings.shard || !settings.subset.empty();
}

// Half of the larger run, so that a cut-off file cannot pass on its first rows.
std::size_t fewest_shared(const LoadedRun& baseline, const LoadedRun& run,
                          const GateOptions& options) {
  const std::size_t cases = is_part_by_design(run)
                                ? run.outcomes.case_count
                                : std::max(run.outcomes.case_count, baseline.outcomes.case_count);
  return options.min_shared.value_or((cases + 1) / 2);
}

void check_paired_tests(const Pairing& pairing, const GateOptions& options, GateVerdict& verdict) {
  const std::vector<RegressionTest> tests = regression_tests(pairing, options.alpha);
  const auto finding = [](const std::string& figure, const RegressionTest& test) {
    if (test.difference == 0) return figure + " is unchanged";
    return fmt::format("{} {} by {:.1f} points (one-sided p {:.2g})", figure,
                       test.difference < 0 ? "fell" : "rose", 100 * std::abs(test.difference),
                       test.p_value);
  };
  verdict.checks.push_back({"accuracy", !tests.front().failed, finding("accuracy", tests.front())});
  const std::size_t before = verdict.checks.size();
  for (const RegressionTest& test : std::span(tests).subspan(1)) {
    if (test.failed) {
      verdict.checks.push_back(
          {"recall:" + test.label, false, finding("the recall of " + test.label, test)});
    }
  }
  if (verdict.checks.size() == before) {
    verdict.checks.push_back(
        {"labels", true,
         fmt::format("no recall fell beyond chance, in {}", counted(tests.size() - 1, "label"))});
  }
}

void check_against(const LoadedRun& baseline, const GateOptions& options, GateVerdict& verdict) {
  const LoadedRun& run = *verdict.run.rows;
  const Pairing pairing = pair_runs(baseline, run);
  if (const std::size_t fewest = fewest_shared(baseline, run, options); pairing.cases < fewest) {
    verdict.why_no_baseline =
        fmt::format("{} shares {} with the baseline {}, and {} are needed (see --min-shared)",
                    run.source.path.string(), counted(pairing.cases, "case"),
                    baseline.source.path.string(), fewest);
    return;
  }
  verdict.baseline = baseline.source;
  const Comparison& comparison =
      verdict.comparison.emplace(compare(pairing, baseline, run, {.alpha = options.alpha}));
  verdict.could_miss = drop_that_could_be_missed(overall_difference(pairing));
  check_paired_tests(pairing, options, verdict);
  if (const std::optional<double> most = options.max_drop) {
    const double drop = std::max(0.0, -comparison.accuracy.value);
    verdict.checks.push_back(
        {"max-drop", drop <= *most + bound_slack,
         fmt::format("accuracy fell by {:.4g}, and --max-drop is {}", drop, *most)});
  }
  if (const std::optional<std::size_t> most = options.max_broken) {
    const std::size_t broken = comparison.changed.broken.count;
    verdict.checks.push_back(
        {"max-broken", broken <= *most,
         fmt::format("{} broke, and --max-broken is {}", counted(broken, "case"), *most)});
  }
}

// The baseline's marks hold too: a change cannot pass by dropping the mark from a case.
void check_must_pass(const LoadedRun* baseline, GateVerdict& verdict) {
  const LoadedRun& run = *verdict.run.rows;
  std::vector<bool> marked(run.outcomes.case_count);
  for (const std::uint32_t item : run.outcomes.must_pass) marked[item] = true;
  if (baseline != nullptr && baseline->ids.size() > 0) {
    for (const std::uint32_t item : baseline->outcomes.must_pass) {
      if (const auto same = run.ids.find(baseline->ids[item])) marked[*same] = true;
    }
  }
  const std::size_t count = std::ranges::count(marked, true);
  std::vector<std::string> wrong;
  for (const Outcome& row : run.outcomes.rows) {
    if (row.right() || !marked[row.item]) continue;
    marked[row.item] = false;
    wrong.push_back(case_id(run, row.item));
  }
  if (count == 0) return;
  std::ranges::sort(wrong);
  verdict.checks.push_back({"must_pass", wrong.empty(),
                            wrong.empty()
                                ? fmt::format("every must_pass case is right, of {}", count)
                                : "must_pass cases are wrong: " + join_some(wrong)});
}

void check_bounds(const GateOptions& options, GateVerdict& verdict) {
  for (const Bound& bound : options.bounds) {
    const double value = figure_of(verdict.run, bound.figure);
    const bool held =
        bound.is_minimum ? value >= bound.limit - bound_slack : value <= bound.limit + bound_slack;
    verdict.checks.push_back({fmt::format("{} {}", bound.is_minimum ? "min" : "max", bound.figure),
                              held,
                              fmt::format("{} is {:.4g}, and must be at {} {}", bound.figure, value,
                                          bound.is_minimum ? "least" : "most", bound.limit)});
  }
}

GateVerdict judge_run(const RunSource& source, const GateOptions& options) {
  const Baseline found = find_baseline(source, options.baseline, options.load.file.notify);
  GateVerdict verdict{.run = summarise(load_finished(source, options.load)),
                      .why_no_baseline = found.why_none};
  std::optional<LoadedRun> baseline;
  if (found.source)
    check_against(baseline.emplace(load_finished(*found.source, options.load)), options, verdict);
  const bool bounds_alone = options.baseline.empty() && !options.bounds.empty() &&
                            !options.max_drop && !options.max_broken;
  if (!verdict.baseline && !options.allow_missing_baseline && !bounds_alone) {
    throw Error(verdict.why_no_baseline,
                {"if this is the first run, say so with --allow-missing-baseline"});
  }
  check_must_pass(baseline ? &*baseline : nullptr, verdict);
  check_bounds(options, verdict);
  return verdict;
}

}  // namespace

bool GateVerdict::passed() const { return std::ranges::all_of(checks, &GateCheck::passed); }

bool GateResult::passed() const { return std::ranges::all_of(verdicts, &GateVerdict::passed); }

std::vector<std::string> GateResult::reasons() const {
  std::vector<std::string> reasons;
  for (const GateVerdict& verdict : verdicts) {
    const std::string prefix = verdicts.size() > 1 ? verdict.run.source.classifier + ": " : "";
    for (const GateCheck& check : verdict.checks) {
      if (!check.passed) reasons.push_back(prefix + check.finding);
    }
  }
  return reasons;
}

GateResult gate(const std::vector<std::string>& runs, const GateOptions& options) {
  GateResult result;
  for (const RunSource& source : runs_to_judge(runs, options.load.file.notify)) {
    result.verdicts.push_back(judge_run(source, options));
  }
  return result;
}

}  // namespace assay
