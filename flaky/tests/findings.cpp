#include "flaky/tests/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "flaky/tests/evidence.h"
#include "flaky/tests/legs.h"
#include "flaky/tests/test_errors.h"
#include "flaky/tests/verdict_names.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

struct Ruling {
  TestVerdict verdict;
  Certainty confidence;
  std::string reason;
};

double flake_rate_of(const TestFinding& finding) {
  if (finding.pairs == 0) return 0;
  return static_cast<double>(finding.flips) / static_cast<double>(finding.pairs);
}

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
  if (flake_rate_of(finding) < settings.flake_threshold) {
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
std::optional<Ruling> as_doubtful(const TestFinding& finding, const TestEvidence& evidence,
                                  std::size_t separate_failures) {
  if (separate_failures >= least_separate_failures) {
    return Ruling{TestVerdict::suspect, Certainty::medium,
                  fmt::format("failed {} of {}, at {} separate times with one error; run a commit "
                              "that failed again",
                              with_commas(finding.failures), counted(finding.runs, "run"),
                              with_commas(separate_failures))};
  }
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

// Gives a test that has failed its verdict.
class FailureJudge {
 public:
  struct Given {
    const TestHistory& history;
    const TestTimelines& timelines;
    const VerdictSettings& settings;
    EvidenceReader& reader;
  };

  FailureJudge(const Given& given, std::span<const FailureCluster* const> clusters,
               const TestEvidence& evidence, TestFinding& finding)
      : given_(given),
        finding_(finding),
        whole_{.steps = given.timelines.tests[finding.test].steps,
               .counts = finding,
               .evidence = evidence},
        platforms_(legs_of(whole_.steps, &TestRun::platform, given.history, given.reader)),
        by_chance_(differ_both_ways(platforms_, given.timelines)),
        errors_(given.history, given.timelines, clusters, lines(), by_chance_) {}

  Ruling rule() {
    if (!platforms_.empty() && !by_chance_) pair_by(&TestRun::platform, platforms_);
    note_open_errors();
    std::optional<Ruling> ruling = as_regression_anywhere();
    if (ruling) return *ruling;
    for (const Leg& platform : platforms_) {
      if (platform.name.empty()) continue;
      whole_.evidence.streak = std::max(whole_.evidence.streak, platform.evidence.streak);
    }
    if (finding_.flips > 0) ruling = by_score(finding_, whole_.evidence, given_.settings);
    if (!ruling) ruling = as_doubtful(finding_, whole_.evidence, errors_.separate_failures());
    if (!ruling) ruling = as_stable(finding_, given_.settings);
    if (explained_runs_ > 0) {
      ruling->reason +=
          fmt::format("; its last {} had its usual error", counted(explained_runs_, "failure"));
    }
    return *ruling;
  }

 private:
  std::vector<std::span<const TimelineStep>> lines() const {
    std::vector<std::span<const TimelineStep>> lines;
    for (const Leg& platform : platforms_) lines.emplace_back(platform.steps);
    if (lines.empty()) lines.emplace_back(whole_.steps);
    return lines;
  }

  // A pass on one leg and a failure on another are then no flip.
  void pair_by(std::string TestRun::* name, const std::vector<Leg>& legs) {
    finding_.paired_by = name;
    finding_.flips = finding_.pairs = 0;
    whole_.evidence.flips_when_dirty = false;
    for (const Leg& leg : legs) {
      finding_.flips += leg.counts.flips;
      finding_.pairs += leg.counts.pairs;
      whole_.evidence.flips_when_dirty |= leg.evidence.flips_when_dirty;
    }
  }

  // A pass on one platform mends nothing on another.
  void note_open_errors() {
    const auto note = [&](const Leg& leg) {
      if (!leg.evidence.still_fails()) return;
      finding_.passes_now = false;
      const auto last = std::find_if(leg.steps.rbegin(), leg.steps.rend(), failed);
      finding_.open_errors.push_back(
          fmt::format("{:016x}", stable_hash(leg.name, errors_.wording_of(*last))));
    };
    if (platforms_.empty()) note(whole_);
    for (const Leg& platform : platforms_) {
      if (!platform.name.empty()) note(platform);
    }
    std::ranges::sort(finding_.open_errors);
  }

  std::string since_of(const Leg& leg) const {
    return leg.evidence.broken_at ? given_.history.runs[*leg.evidence.broken_at].commit : "";
  }

  std::optional<Ruling> as_regression_on(const Leg& leg) const {
    return as_regression(leg.counts, leg.evidence, since_of(leg), given_.settings);
  }

  bool is_usual_flake(const Leg& leg) {
    const auto row = std::span(leg.steps).last(leg.evidence.broken_runs);
    if (row.empty() || !errors_.explains(row, given_.settings.regression_runs)) return false;
    explained_runs_ = row.size();
    return true;
  }

  std::vector<const Leg*> broken_among(const std::vector<Leg>& legs) {
    std::vector<const Leg*> broken;
    for (const Leg& leg : legs) {
      if (!leg.name.empty() && as_regression_on(leg) && !is_usual_flake(leg))
        broken.push_back(&leg);
    }
    return broken;
  }

  Ruling as_regression_only_on(const std::vector<const Leg*>& legs) {
    const Leg& worst =
        *std::ranges::max(legs, {}, [](const Leg* leg) { return leg->evidence.streak; });
    for (const Leg* leg : legs) finding_.platforms.push_back(leg->name);
    finding_.since_commit = since_of(worst);
    Ruling ruling = as_regression_on(worst).value();
    ruling.reason = fmt::format("on {}, {}", join_some(finding_.platforms), ruling.reason);
    return ruling;
  }

  std::optional<Ruling> as_regression_on_runners() {
    const std::vector<Leg> runners =
        legs_of(whole_.steps, &TestRun::runner, given_.history, given_.reader);
    const std::size_t explained = explained_runs_;
    const std::vector<const Leg*> broken = broken_among(runners);
    explained_runs_ = explained;  // A runner's last failures need not be the test's.
    std::vector<const Leg*> apart;
    std::ranges::copy_if(broken, std::back_inserter(apart), [&](const Leg* runner) {
      return fails_apart(*runner, broken, runners, given_.timelines);
    });
    if (apart.empty()) return std::nullopt;
    pair_by(&TestRun::runner, runners);
    finding_.passes_now = false;
    Ruling ruling = as_regression_only_on(apart);
    ruling.confidence = std::min(ruling.confidence, Certainty::medium);
    return ruling;
  }

  std::optional<Ruling> as_regression_anywhere() {
    std::optional<Ruling> everywhere = as_regression_on(whole_);
    if (finding_.removed) return everywhere;
    if (everywhere && is_usual_flake(whole_)) everywhere.reset();
    const std::vector<const Leg*> broken = broken_among(platforms_);
    const bool one_passes = std::ranges::any_of(platforms_, [](const Leg& leg) {
      return !leg.name.empty() && !leg.evidence.still_fails();
    });
    if (!broken.empty() && (one_passes || !everywhere)) return as_regression_only_on(broken);
    if (!everywhere) return as_regression_on_runners();
    finding_.since_commit = since_of(whole_);
    return everywhere;
  }

  const Given& given_;
  TestFinding& finding_;
  Leg whole_;
  std::vector<Leg> platforms_;
  bool by_chance_;
  TestErrors errors_;
  std::size_t explained_runs_ = 0;
};

}  // namespace

std::vector<TestFinding> judge_tests(const TestHistory& history, const VerdictSettings& settings,
                                     std::span<const FailureCluster> clusters) {
  const TestTimelines timelines = timelines_of(history);
  EvidenceReader reader(history, timelines);
  const FailureJudge::Given given{history, timelines, settings, reader};
  std::vector<std::vector<const FailureCluster*>> clusters_of(history.tests.size());
  for (const FailureCluster& cluster : clusters) {
    for (const std::uint32_t test : cluster.tests) clusters_of[test].push_back(&cluster);
  }
  std::vector<TestFinding> findings(history.tests.size());
  for (std::uint32_t test = 0; test < findings.size(); ++test) {
    TestFinding& finding = findings[test];
    finding.test = test;
    finding.first_seen = timelines.tests[test].first_seen;
    finding.last_seen = timelines.tests[test].last_seen;
    finding.removed = timelines.tests[test].removed;
    const TestEvidence evidence = reader.read(timelines.tests[test].steps, finding);
    finding.passes_now = finding.runs > 0 && !evidence.still_fails();
    Ruling ruling = finding.failures == 0
                        ? as_stable(finding, settings)
                        : FailureJudge(given, clusters_of[test], evidence, finding).rule();
    finding.verdict = ruling.verdict;
    finding.confidence = ruling.confidence;
    finding.reason = std::move(ruling.reason);
    finding.flake_rate = flake_rate_of(finding);
  }
  std::ranges::sort(findings, [](const TestFinding& a, const TestFinding& b) {
    return std::tie(b.flake_rate, b.runs, a.test) < std::tie(a.flake_rate, a.runs, b.test);
  });
  return findings;
}

}  // namespace assay::flaky
