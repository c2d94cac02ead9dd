#include "flaky/tests/test_errors.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace assay::flaky {
namespace {

constexpr double least_chance = 0.05;  // Of a row of failures that a flake explains.
constexpr double highest_rate = 0.5;   // So that no flake explains more than four in a row.

}  // namespace

TestErrors::TestErrors(const TestHistory& history, const TestTimelines& timelines,
                       std::span<const FailureCluster* const> clusters,
                       const std::vector<std::span<const TimelineStep>>& lines, bool across_lines)
    : clusters_(clusters) {
  for (const auto line : lines) {
    steps_.insert(steps_.end(), line.begin(), line.end());
    if (!across_lines) add_flips(history, timelines, line);
  }
  std::ranges::sort(steps_, {}, &TimelineStep::run);
  if (across_lines) add_flips(history, timelines, steps_);
  add_separate_failures(history, timelines, lines);
}

const FailureCluster* TestErrors::cluster_of(const TimelineStep& step) const {
  const auto found = std::ranges::find_if(clusters_, [&](const FailureCluster* cluster) {
    return std::ranges::binary_search(cluster->failures, step.failure);
  });
  return found == clusters_.end() ? nullptr : *found;
}

std::uint64_t TestErrors::wording_of(const TimelineStep& step) const {
  const FailureCluster* const cluster = cluster_of(step);
  if (cluster == nullptr) return 0;
  return cluster->wordings[std::ranges::lower_bound(cluster->failures, step.failure) -
                           cluster->failures.begin()];
}

void TestErrors::add_flips(const TestHistory& history, const TestTimelines& timelines,
                           std::span<const TimelineStep> steps) {
  const auto code_of = [&](const TimelineStep& step) {
    return history.runs[step.run].dirty ? no_commit : timelines.commit_of_run[step.run];
  };
  std::set<std::uint32_t> passed;
  std::uint32_t last_pass = 0;
  for (const TimelineStep& step : steps) {
    if (failed(step)) continue;
    last_pass = step.run;
    if (code_of(step) != no_commit) passed.insert(code_of(step));
  }
  for (const TimelineStep& step : steps) {
    if (step.status == TestStatus::flaky_in_run ||
        (failed(step) && passed.contains(code_of(step)))) {
      flakes_.push_back({step, step.run <= last_pass});
    }
  }
}

void TestErrors::add_separate_failures(const TestHistory& history, const TestTimelines& timelines,
                                       const std::vector<std::span<const TimelineStep>>& lines) {
  std::map<std::uint32_t, std::size_t> failures_on;
  for (const TimelineStep& step : steps_) {
    if (failed(step)) ++failures_on[timelines.commit_of_run[step.run]];
  }
  struct Rows {
    std::size_t all = 0;
    std::size_t ended = 0;  // By a pass.
    std::vector<TimelineStep> steps;
  };
  std::map<const FailureCluster*, Rows> by_cluster;
  for (const auto line : lines) {
    std::map<const FailureCluster*, std::vector<TimelineStep>> row;
    for (const TimelineStep& step : line) {
      const std::uint32_t commit = timelines.commit_of_run[step.run];
      if (!failed(step)) {
        for (const auto& [cluster, steps] : row) {
          ++by_cluster[cluster].ended;
          std::ranges::copy(steps, std::back_inserter(by_cluster[cluster].steps));
        }
        row.clear();
      } else if (commit != no_commit && !history.runs[step.run].dirty && failures_on[commit] == 1) {
        const FailureCluster* const cluster = cluster_of(step);
        if (!row.contains(cluster)) ++by_cluster[cluster].all;
        row[cluster].push_back(step);
      }
    }
  }
  by_cluster.erase(nullptr);
  for (const auto& [cluster, rows] : by_cluster) {
    separate_failures_ = std::max(separate_failures_, rows.all);
    if (rows.ended < least_separate_failures) continue;
    for (const TimelineStep& step : rows.steps) flakes_.push_back({step, true});
  }
}

bool TestErrors::explains(std::span<const TimelineStep> row, std::size_t always_explained) const {
  const std::uint32_t start = row.front().run;
  // Wordings, not clusters: two errors that were merged wrongly must not hide a regression.
  std::set<std::uint64_t> usual;
  std::set<std::uint32_t> ended;
  for (const Flake& flake : flakes_) {
    if (flake.step.run >= start) continue;
    usual.insert(wording_of(flake.step));
    if (flake.has_passed_since) ended.insert(flake.step.run);
  }
  usual.erase(0);
  const auto is_usual = [&](const TimelineStep& step) { return usual.contains(wording_of(step)); };
  if (!std::ranges::all_of(row, is_usual)) return false;
  const auto runs =
      std::ranges::lower_bound(steps_, start, {}, &TimelineStep::run) - steps_.begin();
  const double rate = static_cast<double>(ended.size()) / static_cast<double>(runs);
  return row.size() <= always_explained ||
         std::pow(std::min(rate, highest_rate), row.size()) >= least_chance;
}

}  // namespace assay::flaky
