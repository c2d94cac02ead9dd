#include "flaky/tests/legs.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

namespace assay::flaky {
namespace {

// Two failures and then a pass on another machine is what a rerun of any flake looks like.
constexpr std::size_t failures_on_one_commit = 3;

}  // namespace

std::vector<Leg> legs_of(std::span<const TimelineStep> steps, std::string TestRun::* name,
                         const TestHistory& history, EvidenceReader& reader) {
  std::map<std::string_view, std::vector<TimelineStep>> by_name;
  for (const TimelineStep& step : steps) by_name[history.runs[step.run].*name].push_back(step);
  std::vector<Leg> legs;
  if (by_name.size() - by_name.count("") < 2) return legs;
  for (auto& [key, own] : by_name) {
    Leg& leg = legs.emplace_back(Leg{.name = std::string(key), .steps = std::move(own)});
    leg.evidence = reader.read(leg.steps, leg.counts);
  }
  return legs;
}

bool differ_both_ways(std::span<const Leg> legs, const TestTimelines& timelines) {
  std::multimap<std::uint32_t, const Leg*> passes;  // By commit.
  for (const Leg& leg : legs) {
    for (const TimelineStep& step : leg.steps) {
      const std::uint32_t commit = timelines.commit_of_run[step.run];
      if (commit != no_commit && !failed(step)) passes.emplace(commit, &leg);
    }
  }
  std::set<std::pair<const Leg*, const Leg*>> failed_beside;
  for (const Leg& leg : legs) {
    const auto fails_at = [&](std::size_t at) {
      return at < leg.steps.size() && failed(leg.steps[at]);
    };
    for (std::size_t at = 0; at < leg.steps.size(); ++at) {
      // A row of failures may be a break of that leg alone.
      if (!fails_at(at) || (at > 0 && fails_at(at - 1)) || fails_at(at + 1)) continue;
      auto [pass, end] = passes.equal_range(timelines.commit_of_run[leg.steps[at].run]);
      for (; pass != end; ++pass) {
        if (pass->second == &leg) continue;
        if (failed_beside.contains({pass->second, &leg})) return true;
        failed_beside.emplace(&leg, pass->second);
      }
    }
  }
  return false;
}

bool fails_apart(const Leg& runner, std::span<const Leg* const> broken, std::span<const Leg> all,
                 const TestTimelines& timelines) {
  if (!runner.evidence.broken_at || runner.counts.flips > 0) return false;
  // A commit's number is that of its first run, so newer ones are higher.
  const auto commit_of = [&](const TimelineStep& step) {
    return timelines.commit_of_run[step.run];
  };
  const std::uint32_t first = timelines.commit_of_run[*runner.evidence.broken_at];
  const std::uint32_t last = commit_of(runner.steps.back());
  if (first == last && runner.evidence.broken_runs < failures_on_one_commit) return false;
  bool passed_elsewhere = false;
  std::set<std::uint32_t> newer;
  for (const Leg& other : all) {
    if (std::ranges::find(broken, &other) != broken.end()) continue;
    for (const TimelineStep& step : other.steps) {
      const std::uint32_t commit = commit_of(step);
      if (commit == no_commit || commit < first) continue;
      if (failed(step)) return false;
      passed_elsewhere |= commit <= last;
      if (commit > last) newer.insert(commit);
    }
  }
  return passed_elsewhere && newer.size() < 2;
}

}  // namespace assay::flaky
