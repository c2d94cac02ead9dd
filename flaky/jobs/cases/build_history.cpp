#include "flaky/jobs/cases/build_history.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace assay::flaky {
namespace {

constexpr double hour_seconds = 3600;
constexpr double longest_build = 6 * hour_seconds;  // GitHub ends a job after this long.
constexpr std::size_t recent_for_author = 10;
constexpr std::size_t recent_for_job = 20;
constexpr std::size_t recent_for_project = 50;

using BuildSpan = std::span<const Build* const>;

// Laplace's rule: one half with nothing seen, and never 0 or 1.
double smoothed_rate(double count, double total) { return (count + 1) / (total + 2); }

bool first_passed(const Build* build) { return build->first_conclusion == "success"; }

bool first_failed(const Build* build) {
  return build->first_conclusion == "failure" || build->first_conclusion == "timed_out";
}

// A build that waits for approval has not ended, whatever it says: it may yet run.
bool ended_before(const Build* build, double now) {
  return !build->first_conclusion.empty() && build->first_conclusion != "action_required" &&
         build->first_ended < now;
}

BuildSpan known_at(BuildSpan decided, double now) {
  const auto known = [now](const Build* build) { return ended_before(build, now); };
  return {decided.begin(), std::ranges::partition_point(decided, known)};
}

BuildSpan latest(BuildSpan builds, std::size_t count) {
  return builds.last(std::min(count, builds.size()));
}

template <typename Holds>
double rate_of(BuildSpan builds, Holds holds) {
  return smoothed_rate(std::ranges::count_if(builds, holds), builds.size());
}

template <typename Map>
const typename Map::mapped_type& entry_or_empty(const Map& map, const typename Map::key_type& key) {
  static const typename Map::mapped_type none{};
  const auto entry = map.find(key);
  return entry == map.end() ? none : entry->second;
}

bool had_ended_as(const FailedJob& job, bool passed, double now) {
  return std::ranges::any_of(
      job.tries, [&](const JobTry& one) { return one.passed() == passed && one.completed < now; });
}

}  // namespace

Features try_features(const JobTry& failure) {
  const double hours = std::floor(failure.completed / hour_seconds);
  constexpr double thursday = 3;  // The first of January 1970, with Monday as 0.
  return {{"duration_seconds", std::max(0.0, failure.completed - failure.started)},
          {"hour", std::fmod(hours, 24)},
          {"weekday", std::fmod(std::floor(hours / 24) + thursday, 7)},
          {"timed_out", failure.conclusion == "timed_out" ? 1 : 0}};
}

BuildHistory::BuildHistory(const Scan& scan) {
  for (const Build& build : scan.builds) {
    by_id_[build.id] = &build;
    by_creation_.push_back(&build);
    if (first_passed(&build) || first_failed(&build)) decided_.push_back(&build);
  }
  std::ranges::sort(by_creation_, {}, &Build::created);
  std::ranges::sort(decided_, {},
                    [](const Build* build) { return std::pair(build->first_ended, build->id); });
  for (const Build* build : by_creation_) {
    author_commits_[build->author].emplace(build->sha, build->created);
  }
  for (const Build* build : decided_) {
    of_author_[build->author].push_back(build);
    of_workflow_[build->workflow_id].push_back(build);
  }
  for (const auto* jobs : {&scan.flaky, &scan.failed}) {
    for (const FailedJob& job : *jobs) {
      of_job_[{job.workflow_id, job.job}].push_back(&job);
      of_commit_[job.sha].push_back(&job);
    }
  }
}

Features BuildHistory::features_of(const FailedJob& job, const JobTry& failure) const {
  const double now = failure.completed;
  Features features = try_features(failure);
  if (const Build* build = entry_or_empty(by_id_, failure.run_id)) {
    add_developer(*build, now, features);
    features["is_pull_request"] = build->event.starts_with("pull_request") ? 1 : 0;
  }
  features["project_recent_failure_rate"] =
      rate_of(latest(known_at(decided_, now), recent_for_project), first_failed);
  add_job(job, now, features);
  add_surroundings(job, failure, features);
  return features;
}

void BuildHistory::add_developer(const Build& build, double now, Features& features) const {
  if (build.author.empty()) return;
  features["author_commits"] = std::ranges::count_if(
      author_commits_.at(build.author),
      [&](const auto& commit) { return commit.first != build.sha && commit.second < now; });
  const BuildSpan known = known_at(entry_or_empty(of_author_, build.author), now);
  features["author_success_rate"] = rate_of(known, first_passed);
  features["author_recent_success_rate"] = rate_of(latest(known, recent_for_author), first_passed);
}

void BuildHistory::add_job(const FailedJob& job, double now, Features& features) const {
  std::map<std::int64_t, double> failed_at;  // By run, the end of its first failure there.
  double failed_commits = 0;
  double flaky_commits = 0;
  for (const FailedJob* other : of_job_.at({job.workflow_id, job.job})) {
    for (const JobTry& one : other->tries) {
      if (!one.passed()) failed_at.emplace(one.run_id, one.completed);
    }
    if (other->sha == job.sha || !had_ended_as(*other, false, now)) continue;
    ++failed_commits;
    if (had_ended_as(*other, true, now)) ++flaky_commits;
  }
  const BuildSpan known = known_at(entry_or_empty(of_workflow_, job.workflow_id), now);
  // A scan reads the jobs of a green build only if its commit has trouble, which may come later.
  features["job_recent_failure_rate"] =
      rate_of(latest(known, recent_for_job), [&](const Build* one) {
        return first_failed(one) && failed_at.contains(one->id) &&
               failed_at.at(one->id) <= one->first_ended;
      });
  features["job_flaky_rate"] = smoothed_rate(flaky_commits, failed_commits);
}

void BuildHistory::add_surroundings(const FailedJob& job, const JobTry& failure,
                                    Features& features) const {
  const double now = failure.completed;
  const BuildSpan lately(
      std::ranges::lower_bound(by_creation_, now - longest_build, {}, &Build::created),
      std::ranges::lower_bound(by_creation_, now, {}, &Build::created));
  features["concurrent_builds"] = std::ranges::count_if(lately, [&](const Build* build) {
    return build->id != failure.run_id && !ended_before(build, now);
  });
  if (failure.concurrent_jobs) features["concurrent_jobs"] = *failure.concurrent_jobs;
  features["other_jobs_failed"] = std::ranges::count_if(
      of_commit_.at(job.sha),
      [&](const FailedJob* other) { return other != &job && had_ended_as(*other, false, now); });
}

}  // namespace assay::flaky
