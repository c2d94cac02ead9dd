#include "flaky/jobs/cases/export_cases.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "flaky/jobs/cases/build_history.h"
#include "flaky/jobs/cases/change_features.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// An older scan may hold a log that has since expired, and tries that the window has left behind.
void join_job(FailedJob& known, const FailedJob& newer) {
  for (const JobTry& one : newer.tries) {
    const auto same = [&](const JobTry& other) {
      return std::tie(one.run_id, one.started, one.completed) ==
             std::tie(other.run_id, other.started, other.completed);
    };
    if (std::ranges::none_of(known.tries, same)) known.tries.push_back(one);
  }
  std::ranges::stable_sort(known.tries, {}, &JobTry::started);
  if (newer.is_flaky()) known.passed_job_id = newer.passed_job_id;
  if (known.excerpt.empty() && !newer.excerpt.empty()) {
    known.excerpt = newer.excerpt;
    known.failed_job_id = newer.failed_job_id;
  }
}

// One scan a repository, with all its jobs under `failed`.
std::vector<Scan> by_repository(std::vector<Scan> scans) {
  struct Seen {
    std::string name;
    std::map<std::int64_t, Build> builds;
    std::map<std::tuple<std::int64_t, std::string, std::string, int>, FailedJob> jobs;
  };
  std::ranges::stable_sort(scans, {}, [](const Scan& scan) { return scan.summary.until; });
  std::map<std::string, Seen> repositories;
  for (Scan& scan : scans) {
    Seen& seen = repositories[ascii_lower(scan.summary.repository)];
    seen.name = scan.summary.repository;
    for (Build& build : scan.builds) seen.builds[build.id] = std::move(build);
    // Two jobs of one workflow may have the same name.
    std::map<std::tuple<std::int64_t, std::string, std::string>, int> namesakes;
    for (const auto* jobs : {&scan.flaky, &scan.failed}) {
      for (const FailedJob& job : *jobs) {
        const int number = namesakes[{job.workflow_id, job.job, job.sha}]++;
        const auto [known, is_new] =
            seen.jobs.try_emplace({job.workflow_id, job.job, job.sha, number}, job);
        if (!is_new) join_job(known->second, job);
      }
    }
    scan = {};
  }
  std::vector<Scan> joined;
  for (auto& [key, seen] : repositories) {
    Scan& scan = joined.emplace_back(Scan{.summary = {.repository = seen.name}});
    for (auto& [id, build] : seen.builds) scan.builds.push_back(std::move(build));
    for (auto& [name, job] : seen.jobs) scan.failed.push_back(std::move(job));
  }
  return joined;
}

// The try that the excerpt is from.
const JobTry& failure_of(const FailedJob& job) {
  auto failure = std::ranges::find(job.tries, job.failed_job_id, &JobTry::job_id);
  if (failure == job.tries.end()) failure = std::ranges::find(job.tries, false, &JobTry::passed);
  if (failure == job.tries.end()) {
    throw Error("the scan lists no failed try of \"" + job.job + "\" on " + job.sha,
                {"make it again with `assay ci scan`"});
  }
  return *failure;
}

bool failed_in_run(const FailedJob& job, std::int64_t run) {
  return std::ranges::any_of(job.tries,
                             [&](const JobTry& one) { return one.run_id == run && !one.passed(); });
}

void add_case(const FailedJob& job, const BuildHistory& history, const CaseExportOptions& options,
              const Slices& slices, ExportedCases& exported) {
  if (options.run && !failed_in_run(job, *options.run)) return;
  const JobTry& failure = failure_of(job);
  const bool passed = std::ranges::any_of(job.tries, &JobTry::passed);
  const auto reruns = std::ssize(job.tries) - 1;
  const bool settled = passed || reruns >= options.min_reruns;
  const bool labelled = !options.unlabelled && !options.run;

  FailuresLeftOut& left_out = exported.left_out;
  if (labelled && !settled && !options.include_never_rerun) {
    ++(reruns == 0 ? left_out.never_rerun : left_out.too_few_reruns);
    return;
  }
  if (options.unlabelled && !options.run && settled) {
    ++left_out.settled;
    return;
  }
  if (trim(job.excerpt).empty() && !options.include_without_log) {
    ++left_out.without_log;
    return;
  }

  Case item{.id = "job-" + std::to_string(failure.job_id),
            .text = job.excerpt,
            .group = job.sha,
            .time = failure.completed,
            .note = job.url,
            .features = history.features_of(job, failure),
            .slices = slices};
  item.slices["workflow"] = job.workflow;
  item.slices["job"] = job.job;
  if (labelled) item.label = passed ? "flaky" : "real";
  if (labelled && options.include_never_rerun)
    item.slices["basis"] = settled ? "reruns" : "assumed";
  if (labelled && !settled) ++exported.assumed_real;
  exported.corpus.cases.push_back(std::move(item));
}

}  // namespace

ExportedCases export_cases(std::vector<Scan> scans, const CaseExportOptions& options,
                           const Notify& notify, const Progress& progress) {
  for (const Scan& scan : scans) {
    if (scan.summary.partial.empty()) continue;
    notify("the scan of " + scan.summary.repository +
           " is partial, so features lack some history: " + scan.summary.partial);
  }
  const std::vector<Scan> repositories = by_repository(std::move(scans));
  const auto has_run = [&](const Scan& scan) {
    return std::ranges::count(scan.builds, *options.run, &Build::id) > 0;
  };
  if (options.run && std::ranges::none_of(repositories, has_run)) {
    throw Error("the scan has no run " + std::to_string(*options.run),
                {"scan again once the run has ended"});
  }

  ExportedCases exported;
  for (const Scan& scan : repositories) {
    const BuildHistory history(scan);
    Slices slices;
    if (repositories.size() > 1) slices["repository"] = scan.summary.repository;
    for (const FailedJob& job : scan.failed) add_case(job, history, options, slices, exported);
  }
  std::vector<Case>& cases = exported.corpus.cases;
  std::ranges::sort(cases, {}, [](const Case& item) { return std::tie(item.time, item.id); });
  if (!options.clones.empty()) {
    exported.with_change = add_change_features(cases, options.clones, notify, progress);
  }
  return exported;
}

}  // namespace assay::flaky
