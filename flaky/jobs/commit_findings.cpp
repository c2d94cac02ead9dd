#include "flaky/jobs/commit_findings.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "flaky/jobs/roll_ups.h"

namespace assay::flaky {
namespace {

using Jobs = std::vector<const WorkflowJob*>;
using AttemptId = std::pair<std::int64_t, int>;

bool passed(const WorkflowJob* job) { return job->conclusion == "success"; }
bool failed(const WorkflowJob* job) { return is_failure(job->conclusion); }
bool is_timed(const WorkflowJob* job) { return job->started > 0 && job->completed >= job->started; }

double waiting_seconds(Jobs jobs) {
  std::erase_if(jobs, std::not_fn(is_timed));
  if (jobs.empty()) return 0;
  return std::ranges::max(jobs, {}, &WorkflowJob::completed)->completed -
         std::ranges::min(jobs, {}, &WorkflowJob::started)->started;
}

double compute_seconds(const Jobs& jobs) {
  double sum = 0;
  for (const WorkflowJob* job : jobs) sum += is_timed(job) ? job->completed - job->started : 0;
  return sum;
}

// A partial rerun lists the jobs that it did not run again, with their old times.
bool is_carried_over(const WorkflowJob& job, const WorkflowJob& earlier) {
  if (job.id == earlier.id) return true;
  return job.run_id == earlier.run_id && job.attempt > earlier.attempt && job.started > 0 &&
         std::tie(job.started, job.completed, job.conclusion) ==
             std::tie(earlier.started, earlier.completed, earlier.conclusion);
}

// Adds one attempt's jobs of a name to the series of that name. Nearly always there is one of each.
// Namesakes cannot be told apart, so each joins the series that it changes least: they are flaky
// only if no pairing explains them.
void extend(std::vector<Jobs>& series, Jobs namesakes) {
  series.resize(std::max(series.size(), namesakes.size()));
  std::vector<bool> taken(series.size());
  const auto place = [&](const auto& fits, bool ran) {
    std::erase_if(namesakes, [&](const WorkflowJob* job) {
      for (std::size_t at = 0; at < series.size(); ++at) {
        if (taken[at] || !fits(job, series[at])) continue;
        taken[at] = true;
        if (ran) series[at].push_back(job);
        return true;
      }
      return false;
    });
  };
  const auto repeats = [](const WorkflowJob* job, const Jobs& tries) {
    return std::ranges::any_of(tries,
                               [&](const WorkflowJob* it) { return is_carried_over(*job, *it); });
  };
  const auto agrees = [](const WorkflowJob* job, const Jobs& tries) {
    return (passed(job) && std::ranges::any_of(tries, passed)) ||
           (failed(job) && std::ranges::any_of(tries, failed));
  };
  const auto opens = [](const WorkflowJob* job, const Jobs& tries) {
    return (passed(job) || failed(job)) && std::ranges::none_of(tries, passed) &&
           std::ranges::none_of(tries, failed);
  };
  place(repeats, false);
  place(agrees, true);
  place(opens, true);
  place([](const WorkflowJob*, const Jobs&) { return true; }, true);
}

// Each job's series: the times that it really ran, by their start.
std::vector<Jobs> series_of(std::span<const ScannedRun> runs) {
  std::map<std::string, std::map<AttemptId, Jobs>> listed;
  for (const ScannedRun& scanned : runs) {
    if (!scanned.history) continue;
    for (const WorkflowJob& job : scanned.history->jobs) {
      if (!was_started(job)) continue;
      Jobs& namesakes = listed[job.name][{job.run_id, job.attempt}];
      if (std::ranges::count(namesakes, job.id, &WorkflowJob::id) == 0) namesakes.push_back(&job);
    }
  }
  std::vector<Jobs> all;
  for (const auto& [name, attempts] : listed) {
    std::vector<Jobs> series;
    for (const auto& [attempt, namesakes] : attempts) extend(series, namesakes);
    for (Jobs& tries : series) {
      std::ranges::stable_sort(tries, {}, &WorkflowJob::started);
      all.push_back(std::move(tries));
    }
  }
  return all;
}

struct Ending {
  std::string conclusion;
  double time = 0;
};

Ending ending_of(const WorkflowRun& run, const RunHistory& history, int attempt) {
  if (attempt == run.attempt) {
    const bool hung = run.conclusion == "cancelled" &&
                      std::ranges::any_of(history.jobs, [&](const WorkflowJob& job) {
                        return job.attempt == attempt && job.conclusion == "timed_out";
                      });
    return {hung ? "failure" : run.conclusion, run.conclusion.empty() ? 0 : run.updated};
  }
  const auto stated = std::ranges::find(history.attempts, attempt, &WorkflowRun::attempt);
  if (stated != history.attempts.end() && !stated->conclusion.empty())
    return {stated->conclusion, stated->updated};
  Jobs jobs;
  for (const WorkflowJob& job : history.jobs) {
    if (job.attempt == attempt && was_started(job)) jobs.push_back(&job);
  }
  if (jobs.empty()) return {"action_required"};
  const double time = std::ranges::max(jobs, {}, &WorkflowJob::completed)->completed;
  if (std::ranges::any_of(jobs, failed)) return {"failure", time};
  const bool cancelled = std::ranges::count(jobs, "cancelled", &WorkflowJob::conclusion) > 0;
  return {cancelled ? "cancelled" : "success", time};
}

Build build_of(const ScannedRun& scanned) {
  const WorkflowRun& run = scanned.run;
  Build build{.id = run.id,
              .workflow_id = run.workflow_id,
              .workflow = run.workflow,
              .sha = run.sha,
              .branch = run.branch,
              .event = run.event,
              .author = run.author,
              .conclusion = run.conclusion,
              .created = run.created,
              .ended = run.conclusion.empty() ? 0 : run.updated,
              .attempts = run.attempt};
  if (!scanned.history && run.attempt > 1) {
    build.rerun = true;
    return build;
  }
  const RunHistory none;
  int counted = 0;
  for (int attempt = 1; attempt <= run.attempt; ++attempt) {
    const Ending ending = ending_of(run, scanned.history ? *scanned.history : none, attempt);
    if (ending.conclusion == "action_required" || ++counted > 1) continue;
    build.first_conclusion = ending.conclusion;
    build.first_ended = ending.time;
  }
  build.rerun = counted > 1;
  return build;
}

// The tries after the first failure, up to the pass that follows it.
Jobs reruns_of(const Jobs& tries) {
  const auto after_failure = std::ranges::find_if(tries, failed) + 1;
  const auto pass = std::find_if(after_failure, tries.end(), passed);
  return {after_failure, pass == tries.end() ? pass : pass + 1};
}

const ScannedRun& run_of(const WorkflowJob& job, std::span<const ScannedRun> runs) {
  return *std::ranges::find(runs, job.run_id, [](const ScannedRun& it) { return it.run.id; });
}

// Leaves the times that a job passed, or failed for a reason of its own.
void keep_tries(Jobs& series, std::span<const ScannedRun> runs) {
  double longest = 0;
  for (const WorkflowJob* job : series) longest = std::max(longest, compute_seconds({job}));
  std::erase_if(series, [&](const WorkflowJob* job) {
    return (!passed(job) && !failed(job)) ||
           only_passes_on_a_failure(*job, run_of(*job, runs).history->jobs, longest);
  });
}

// Of its own attempt alone: which other runs' jobs a scan reads depends on what happens later.
int jobs_alongside(const WorkflowJob& job, std::span<const ScannedRun> runs) {
  return std::ranges::count_if(run_of(job, runs).history->jobs, [&](const WorkflowJob& other) {
    return other.id != job.id && other.attempt == job.attempt && was_started(other) &&
           other.started > 0 && other.started < job.completed &&
           (other.completed == 0 || other.completed > job.started);
  });
}

JobFinding finding_of(const Jobs& tries, std::span<const ScannedRun> runs) {
  const WorkflowJob& failure = **std::ranges::find_if(tries, failed);
  const WorkflowRun& run = run_of(failure, runs).run;
  const Jobs reruns = reruns_of(tries);
  JobFinding finding{.job = {.workflow_id = run.workflow_id,
                             .workflow = run.workflow,
                             .job = failure.name,
                             .sha = run.sha,
                             .branch = run.branch,
                             .url = failure.url.empty() ? run.url : failure.url,
                             .failed_job_id = failure.id,
                             .failed_step = failure.failed_step,
                             .reruns = static_cast<int>(reruns.size()),
                             .waiting_seconds = waiting_seconds(tries),
                             .compute_seconds = compute_seconds(tries)}};
  for (const WorkflowJob* job : tries) {
    finding.job.tries.push_back({job->id, job->run_id, job->attempt, job->conclusion, job->started,
                                 job->completed, jobs_alongside(*job, runs)});
    if (failed(job)) finding.failures.push_back(*job);
    if (passed(job)) finding.job.passed_job_id = job->id;
  }
  if (!reruns.empty() && passed(reruns.back())) finding.job.passed_job_id = reruns.back()->id;
  return finding;
}

}  // namespace

CommitFindings commit_findings(std::span<const ScannedRun> runs) {
  CommitFindings findings;
  std::map<std::int64_t, Jobs> work_by_run;
  std::set<std::int64_t> flaky_runs;
  std::set<AttemptId> reruns;
  for (Jobs& tries : series_of(runs)) {
    for (const WorkflowJob* job : tries) work_by_run[job->run_id].push_back(job);
    keep_tries(tries, runs);
    if (std::ranges::none_of(tries, failed)) continue;
    const JobFinding& finding = findings.jobs.emplace_back(finding_of(tries, runs));
    if (!finding.job.is_flaky()) continue;
    findings.costs.compute_seconds += finding.job.compute_seconds;
    for (const WorkflowJob& failure : finding.failures) flaky_runs.insert(failure.run_id);
    for (const WorkflowJob* job : reruns_of(tries)) reruns.emplace(job->run_id, job->attempt);
  }
  CiCosts& costs = findings.costs;
  for (const ScannedRun& scanned : runs) {
    Build& build = findings.builds.emplace_back(build_of(scanned));
    build.flaky = flaky_runs.contains(build.id);
    if (build.rerun) ++costs.rerun_builds;
    if (!build.flaky) continue;
    costs.waiting_seconds += waiting_seconds(work_by_run[build.id]);
  }
  costs.builds = runs.size();
  costs.flaky_builds = flaky_runs.size();
  costs.reruns_until_green = reruns.size();
  return findings;
}

}  // namespace assay::flaky
