#include "flaky/tests/evidence.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace assay::flaky {
namespace {

// One outage fails every test, and a tally for each test on each commit would outweigh the reports.
constexpr std::size_t most_tallies = 30;

}  // namespace

EvidenceReader::EvidenceReader(const TestHistory& history, const TestTimelines& timelines)
    : history_(history),
      timelines_(timelines),
      on_commit_(history.runs.size()),
      seed_listed_for_(history.runs.size(), SIZE_MAX) {
  std::unordered_map<std::string_view, std::size_t> numbers;
  for (const TestRun& run : history.runs) {
    seed_of_run_.push_back(numbers.try_emplace(run.seed, numbers.size()).first->second);
  }
}

void EvidenceReader::count_step(const TimelineStep& step, TestFinding& finding,
                                TestEvidence& evidence) {
  if (step.status != TestStatus::passed) {
    if (finding.failures++ == 0) finding.first_failure = step.run;
    finding.last_failure = step.run;
  }
  // A run's tries share their code, whatever is known of its commit.
  if (step.status == TestStatus::flaky_in_run) {
    ++evidence.retry_flips;
    finding.flips += 2;
    finding.pairs += 2;
  }
  const std::uint32_t commit = timelines_.commit_of_run[step.run];
  if (commit == no_commit) return;
  OnCommit& here = on_commit_[commit];
  if (!here.ever_passed() && !here.ever_failed()) commits_.push_back(commit);
  here.passed += step.status == TestStatus::passed ? 1 : 0;
  here.failed += failed(step) ? 1 : 0;
  here.flaky_in_run += step.status == TestStatus::flaky_in_run ? 1 : 0;
  evidence.flips_when_dirty |= here.failed > 0 && here.ever_passed();
  if (history_.runs[step.run].dirty) return;
  if (here.last_clean_run_failed) {
    ++finding.pairs;
    if (*here.last_clean_run_failed != failed(step)) ++finding.flips;
  }
  here.last_clean_run_failed = failed(step);
}

void EvidenceReader::read_streak(std::span<const TimelineStep> steps,
                                 TestEvidence& evidence) const {
  std::optional<double> last_pass;
  for (const TimelineStep& step : steps) {
    if (!failed(step)) last_pass = history_.runs[step.run].time;
  }
  for (const TimelineStep& step : steps) {
    const TestRun& run = history_.runs[step.run];
    if (!failed(step)) continue;
    if (last_pass && run.time <= *last_pass) {
      evidence.fails_beside_last_pass = run.time == *last_pass;
      continue;
    }
    ++evidence.streak;
    const std::uint32_t commit = timelines_.commit_of_run[step.run];
    if (!evidence.broken_at && commit != no_commit && !on_commit_[commit].ever_passed()) {
      evidence.broken_at = step.run;
    }
    if (!evidence.broken_at) continue;
    ++evidence.broken_runs;
    if (commit != no_commit && !run.dirty) ++evidence.clean_broken_runs;
  }
}

void EvidenceReader::list_failures(std::span<const TimelineStep> steps, TestFinding& finding) {
  std::vector<std::uint32_t> shown = commits_;
  if (shown.size() > most_tallies) {
    std::erase_if(shown, [&](std::uint32_t commit) { return !on_commit_[commit].ever_failed(); });
  }
  for (const std::uint32_t commit : std::span(shown).last(std::min(shown.size(), most_tallies))) {
    const OnCommit& here = on_commit_[commit];
    finding.commits.push_back(
        {history_.runs[commit].commit, here.passed, here.failed, here.flaky_in_run});
  }
  finding.commits_left_out = commits_.size() - finding.commits.size();

  for (const TimelineStep& step : steps) {
    const std::string& seed = history_.runs[step.run].seed;
    if (step.status == TestStatus::passed || seed.empty()) continue;
    if (std::exchange(seed_listed_for_[seed_of_run_[step.run]], finding.test) != finding.test) {
      finding.failing_seeds.push_back(seed);
    }
  }
}

TestEvidence EvidenceReader::read(std::span<const TimelineStep> steps, TestFinding& finding) {
  const auto lacks_commit = [&](const TimelineStep& step) {
    return timelines_.commit_of_run[step.run] == no_commit;
  };
  TestEvidence evidence;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    count_step(steps[at], finding, evidence);
    evidence.flips_without_commit |= at > 0 && failed(steps[at - 1]) != failed(steps[at]) &&
                                     (lacks_commit(steps[at - 1]) || lacks_commit(steps[at]));
  }
  finding.runs = steps.size();
  if (finding.failures > 0) {
    read_streak(steps, evidence);
    list_failures(steps, finding);
  }
  for (const std::uint32_t commit : commits_) on_commit_[commit] = {};
  commits_.clear();
  return evidence;
}

}  // namespace assay::flaky
