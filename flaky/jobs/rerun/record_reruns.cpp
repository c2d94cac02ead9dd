#include "flaky/jobs/rerun/record_reruns.h"

#include <algorithm>
#include <map>

namespace assay::flaky {
namespace {

// The runs without the attempts that the scan has not seen.
std::vector<ScannedRun> as_scanned(const Scan& scan, std::span<const ScannedRun> runs) {
  std::vector<ScannedRun> earlier;
  for (ScannedRun scanned : runs) {
    const auto build = std::ranges::find(scan.builds, scanned.run.id, &Build::id);
    if (build == scan.builds.end()) continue;
    scanned.run.attempt = build->attempts;
    scanned.run.conclusion = build->conclusion;
    std::erase_if(scanned.history->jobs,
                  [&](const WorkflowJob& job) { return job.attempt > build->attempts; });
    earlier.push_back(std::move(scanned));
  }
  return earlier;
}

void move_costs(CiCosts& sum, const CiCosts& from, const CiCosts& to) {
  const auto shift = [&](auto field) {
    sum.*field = std::max(sum.*field + to.*field, from.*field) - from.*field;
  };
  shift(&CiCosts::builds);
  shift(&CiCosts::rerun_builds);
  shift(&CiCosts::flaky_builds);
  shift(&CiCosts::reruns_until_green);
  shift(&CiCosts::waiting_seconds);
  shift(&CiCosts::compute_seconds);
}

void record_build(Scan& scan, const Build& build) {
  const auto known = std::ranges::find(scan.builds, build.id, &Build::id);
  if (known == scan.builds.end()) return scan.builds.push_back(build);
  const Build before = std::exchange(*known, build);
  // Features rest on these, so a rerun must not move them.
  if (before.first_conclusion.empty()) return;
  known->first_conclusion = before.first_conclusion;
  known->first_ended = before.first_ended;
}

void record_job(Scan& scan, const FailedJob& job) {
  FailedJob* known = job_in(scan, job);
  if (known == nullptr) return scan.failed.push_back(job);
  known->tries = job.tries;
  known->passed_job_id = job.passed_job_id;
  known->reruns = job.reruns;
  known->waiting_seconds = job.waiting_seconds;
  known->compute_seconds = job.compute_seconds;
}

void total_flaky_jobs(Scan& scan) {
  std::map<std::pair<std::string, std::string>, FlakyJobTotals> totals;
  for (const FailedJob& job : scan.flaky) {
    FlakyJobTotals& sum =
        totals.try_emplace({job.workflow, job.job}, FlakyJobTotals{job.workflow, job.job})
            .first->second;
    ++sum.commits;
    sum.reruns += job.reruns;
    sum.waiting_seconds += job.waiting_seconds;
    sum.compute_seconds += job.compute_seconds;
  }
  scan.summary.jobs.clear();
  for (const auto& [name, sum] : totals) scan.summary.jobs.push_back(sum);
  std::ranges::stable_sort(scan.summary.jobs, std::greater{}, &FlakyJobTotals::waiting_seconds);
}

}  // namespace

void record_reruns(Scan& scan, std::span<const ScannedRun> runs) {
  const CiCosts before = commit_findings(as_scanned(scan, runs)).costs;
  const CommitFindings now = commit_findings(runs);
  move_costs(scan.summary.stats, before, now.costs);
  auto& workflows = scan.summary.workflows;
  const auto workflow =
      std::ranges::find(workflows, runs.front().run.workflow, &WorkflowCosts::workflow);
  if (workflow != workflows.end()) move_costs(workflow->costs, before, now.costs);
  for (const Build& build : now.builds) record_build(scan, build);
  for (const JobFinding& finding : now.jobs) record_job(scan, finding.job);

  const auto flaky = std::ranges::stable_partition(
      scan.failed, [](const FailedJob& job) { return !job.is_flaky(); });
  std::ranges::move(flaky, std::back_inserter(scan.flaky));
  scan.failed.erase(flaky.begin(), flaky.end());
  total_flaky_jobs(scan);
}

FailedJob* job_in(Scan& scan, const FailedJob& like) {
  const auto same = [&](const FailedJob& job) {
    return std::ranges::find_first_of(job.tries, like.tries, {}, &JobTry::job_id,
                                      &JobTry::job_id) != job.tries.end();
  };
  for (auto* jobs : {&scan.flaky, &scan.failed}) {
    if (const auto job = std::ranges::find_if(*jobs, same); job != jobs->end()) return &*job;
  }
  return nullptr;
}

}  // namespace assay::flaky
