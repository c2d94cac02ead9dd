#include "flaky/tests/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "flaky/tests/evidence.h"
#include "flaky/tests/verdict_names.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

struct Ruling {
  TestVerdict verdict;
  Certainty confidence;
  std::string reason;
};

Ruling undecided(std::string reason) {
  return {TestVerdict::needs_data, Certainty::low, std::move(reason)};
}

// `since` is the commit of `evidence.broken_at`, or empty.
std::optional<Ruling> as_regression(const TestFinding& finding, const TestEvidence& evidence,
                                    const std::string& since, const VerdictSettings& settings) {
  const bool never_passed = evidence.streak == finding.runs;
  const std::size_t runs = never_passed ? finding.runs : evidence.broken_runs;
  if (runs == 0 || runs < settings.regression_runs) return std::nullopt;
  if (finding.removed) {
    return undecided(fmt::format("failed its last {}, but newer runs no longer have it",
                                 counted(evidence.streak, "run")));
  }
  std::string reason =
      never_passed ? fmt::format("failed every run in the window ({})", counted(runs, "run"))
                   : fmt::format("failed every run since {}, where it never passed ({})",
                                 abbreviated_commit(since), counted(runs, "run"));
  if (since.empty()) reason += "; cannot tell what broke it without commits";
  Certainty confidence = Certainty::high;
  if (evidence.clean_broken_runs < settings.regression_runs || finding.flips > 0) {
    confidence = evidence.clean_broken_runs > 0 ? Certainty::medium : Certainty::low;
  }
  return Ruling{TestVerdict::regression, confidence, reason};
}

Ruling by_score(const TestFinding& finding, const TestEvidence& evidence,
                const VerdictSettings& settings) {
  const char* where = "on the same commit and within a run's retries";
  if (evidence.retry_flips == 0) where = "on the same commit";
  if (2 * evidence.retry_flips == finding.flips) where = "within a run's retries";
  const std::string reason =
      fmt::format("passed and failed {}: {} in {}", where, counted(finding.flips, "flip"),
                  counted(finding.pairs, "pair"));
  if (finding.flake_rate < settings.flake_threshold) {
    return {TestVerdict::suspect, Certainty::medium,
            fmt::format("{}, under the threshold of {}", reason, settings.flake_threshold)};
  }
  const bool enough_flips = finding.flips >= settings.confident_flips;
  const bool enough_runs = finding.runs >= settings.min_runs;
  if (enough_flips && enough_runs) return {TestVerdict::flaky, Certainty::high, reason};
  return {TestVerdict::flaky, enough_flips || enough_runs ? Certainty::medium : Certainty::low,
          reason};
}

// For a test with no flip on clean code.
std::optional<Ruling> as_doubtful(const TestFinding& finding, const TestEvidence& evidence) {
  if (evidence.flips_when_dirty) {
    return Ruling{TestVerdict::suspect, Certainty::low,
                  "passed and failed on the same commit, but only counting dirty runs"};
  }
  const std::string cannot_tell = "cannot tell a regression from a flake without commits";
  if (finding.failures == 1 && evidence.streak == 1) {
    return undecided("failed for the first time in its newest run; " +
                     (evidence.broken_at ? "run it again" : cannot_tell));
  }
  if (evidence.flips_without_commit) {
    return Ruling{TestVerdict::suspect, Certainty::low,
                  fmt::format("failed {} of {}; {}", with_commas(finding.failures),
                              counted(finding.runs, "run"), cannot_tell)};
  }
  if (evidence.fails_beside_last_pass) {
    return undecided("passed and failed at the same time on different commits; run it again");
  }
  if (evidence.streak == 0) return std::nullopt;
  return undecided(fmt::format("failed its last {}, too few for a regression; run it again",
                               counted(evidence.streak, "run")));
}

Ruling as_stable(const TestFinding& finding, const VerdictSettings& settings) {
  if (finding.runs == 0) return undecided("skipped in every run");
  if (finding.runs < settings.min_runs) {
    return undecided(fmt::format("only {} of the {} needed", counted(finding.runs, "run"),
                                 with_commas(settings.min_runs)));
  }
  if (finding.failures > 0) {
    return {TestVerdict::stable, Certainty::medium,
            fmt::format("failed {} of {}, but passed later on another commit",
                        with_commas(finding.failures), counted(finding.runs, "run"))};
  }
  return {TestVerdict::stable,
          finding.runs >= settings.confident_runs ? Certainty::high : Certainty::medium,
          fmt::format("passed every run ({})", counted(finding.runs, "run"))};
}

void judge(TestFinding& finding, const TestEvidence& evidence, const std::string& since,
           const VerdictSettings& settings) {
  if (finding.pairs > 0) {
    finding.flake_rate = static_cast<double>(finding.flips) / static_cast<double>(finding.pairs);
  }
  finding.passes_now = finding.runs > 0 && evidence.streak == 0 && !evidence.fails_beside_last_pass;
  std::optional<Ruling> ruling = as_regression(finding, evidence, since, settings);
  if (!ruling && finding.flips > 0) ruling = by_score(finding, evidence, settings);
  if (!ruling) ruling = as_doubtful(finding, evidence);
  if (!ruling) ruling = as_stable(finding, settings);
  finding.verdict = ruling->verdict;
  finding.confidence = ruling->confidence;
  finding.reason = std::move(ruling->reason);
  if (finding.verdict == TestVerdict::regression) finding.since_commit = since;
}

}  // namespace

std::vector<TestFinding> judge_tests(const TestHistory& history, const VerdictSettings& settings) {
  const TestTimelines timelines = timelines_of(history);
  EvidenceReader reader(history, timelines);
  std::vector<TestFinding> findings(history.tests.size());
  for (std::uint32_t test = 0; test < findings.size(); ++test) {
    TestFinding& finding = findings[test];
    finding.test = test;
    finding.first_seen = timelines.tests[test].first_seen;
    finding.last_seen = timelines.tests[test].last_seen;
    finding.removed = timelines.tests[test].removed;
    const TestEvidence evidence = reader.read(finding);
    judge(finding, evidence, evidence.broken_at ? history.runs[*evidence.broken_at].commit : "",
          settings);
  }
  std::ranges::sort(findings, [](const TestFinding& a, const TestFinding& b) {
    return std::tie(b.flake_rate, b.runs, a.test) < std::tie(a.flake_rate, a.runs, b.test);
  });
  return findings;
}

}  // namespace assay::flaky
