#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/archive.h"
#include "support/net/github_client.h"

namespace assay::flaky {

// GitHub Actions, in the API's words. Times are seconds since 1970, and 0 if not stated.

// One attempt of a run; in a listing, the latest.
struct WorkflowRun {
  std::int64_t id = 0;
  std::int64_t workflow_id = 0;
  std::string workflow;
  std::string sha;
  std::string branch;
  std::string event;
  std::string author;
  std::string conclusion;  // Empty until it is done.
  std::string url;         // Of its page.
  int attempt = 1;
  double created = 0;
  double updated = 0;
};

struct WorkflowJob {
  std::int64_t id = 0;
  std::int64_t run_id = 0;
  int attempt = 0;  // 0 if not stated.
  std::string name;
  std::string workflow;
  std::string conclusion;  // Empty until it is done.
  std::string failed_step;
  std::string url;  // Of its page.
  double started = 0;
  double completed = 0;
  std::string annotation;  // Why it counts as timed out. Stored apart: see `mark_hung_jobs`.
};

void fields(auto& archive, Either<WorkflowRun> auto& run) {
  archive(run.id, run.workflow_id, run.workflow, run.sha, run.branch, run.event, run.author,
          run.conclusion, run.url, run.attempt, run.created, run.updated);
}

void fields(auto& archive, Either<WorkflowJob> auto& job) {
  archive(job.id, job.run_id, job.attempt, job.name, job.workflow, job.conclusion, job.failed_step,
          job.url, job.started, job.completed);
}

WorkflowRun workflow_run_from(const Json& reply);
WorkflowJob workflow_job_from(const Json& reply);

inline bool is_failure(std::string_view conclusion) {
  return conclusion == "failure" || conclusion == "timed_out";
}

// "OWNER/NAME", from that or from the address of its page or clone.
std::string repository_name(std::string_view given);

// The Actions API of one repository.
class ActionsApi {
 public:
  ActionsApi(GitHubClient& client, std::string_view repository);

  const std::string& repository() const { return repository_; }

  // "/repos/OWNER/NAME/actions" and `rest`.
  std::string path(std::string_view rest) const;

  // The runs created in these seconds, ends included, newest first; one may come twice. False if
  // some are missing, since a single second holds more than GitHub lists.
  bool list_runs(std::int64_t since, std::int64_t until,
                 const std::function<void(const WorkflowRun&)>& take);

  WorkflowRun run(std::int64_t run_id);
  WorkflowRun attempt(std::int64_t run_id, int number);

  // Of every attempt. A job that a partial rerun carried over comes once for each.
  std::vector<WorkflowJob> all_jobs(std::int64_t run_id);
  std::vector<WorkflowJob> attempt_jobs(std::int64_t run_id, int number);

  // Those of the latest attempt that failed or timed out.
  std::vector<WorkflowJob> failed_jobs(std::int64_t run_id);

  // The messages of a job's annotations. A private repository's need `checks: read`.
  std::vector<std::string> annotations(std::int64_t job_id);

  // Nothing if it has expired or is missing.
  std::optional<std::string> job_log(std::int64_t job_id, const Limits& limits);

 private:
  std::vector<WorkflowJob> jobs_at(const std::string& rest);

  GitHubClient& client_;
  std::string repository_;
};

}  // namespace assay::flaky
