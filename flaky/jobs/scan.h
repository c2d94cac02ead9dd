#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay::flaky {

// What `ci scan` learns of a repository. Times are seconds since 1970.

// A workflow run, with all its attempts.
struct Build {
  std::int64_t id = 0;
  std::int64_t workflow_id = 0;
  std::string workflow;
  std::string sha;
  std::string branch;
  std::string event;
  std::string author;            // Of the commit, as a login or a name.
  std::string conclusion;        // Of the latest attempt; empty while it runs.
  std::string first_conclusion;  // Of the first attempt that was not a wait for approval.
  double created = 0;
  double first_ended = 0;  // When `first_conclusion` became known.
  double ended = 0;
  int attempts = 1;
  bool rerun = false;  // Approvals aside.
  bool flaky = false;
};

// One time that a job really ran, and passed or failed.
struct JobTry {
  std::int64_t job_id = 0;
  std::int64_t run_id = 0;
  int attempt = 1;
  std::string conclusion;  // "success", "failure" or "timed_out".
  double started = 0;
  double completed = 0;
  std::optional<int> concurrent_jobs;  // Others of its run that overlapped it.

  bool passed() const { return conclusion == "success"; }
};

enum class LogState : std::uint8_t { kept, expired, unreadable, not_fetched };

// What `ci classify` adds.
struct Diagnosis {
  std::string label;
  std::string raw_label;  // Before the floor.
  std::optional<double> confidence;
  std::vector<std::string> citations;
  std::vector<std::string> dropped_citations;
  std::string explanation;
  std::string mitigation;
  std::optional<bool> rerun_helps;
  std::string error;  // Why there is no verdict.
};

// A job that failed at least once on a commit, with every try of it in that workflow on that
// commit.
struct FailedJob {
  std::int64_t workflow_id = 0;
  std::string workflow;
  std::string job;
  std::string sha;
  std::string branch;
  std::string url;                 // Of the first failure's page.
  std::vector<JobTry> tries;       // By their start.
  std::int64_t failed_job_id = 0;  // The failure that `excerpt` is from.
  std::int64_t passed_job_id = 0;  // 0 if it never passed.
  std::string failed_step;
  LogState log = LogState::not_fetched;
  std::string excerpt;
  int reruns = 0;              // Until it was green; or all of them, if it never was.
  double waiting_seconds = 0;  // From the first try's start to the last one's end.
  double compute_seconds = 0;  // The sum over its tries.
  std::optional<Diagnosis> diagnosis;

  bool is_flaky() const { return passed_job_id != 0; }
};

// The builds of a repository, or of one workflow, and what the flaky ones cost.
struct CiCosts {
  std::size_t builds = 0;
  std::size_t rerun_builds = 0;
  std::size_t flaky_builds = 0;
  std::size_t reruns_until_green = 0;
  double waiting_seconds = 0;
  double compute_seconds = 0;  // The sum over the flaky jobs, as in a report.
};

struct WorkflowCosts {
  std::string workflow;
  CiCosts costs;
};

// The sums for one job over the commits on which it was flaky.
struct FlakyJobTotals {
  std::string workflow;
  std::string job;
  std::size_t commits = 0;
  std::size_t reruns = 0;
  double waiting_seconds = 0;
  double compute_seconds = 0;
};

struct ScanSummary {
  std::string repository;  // OWNER/NAME
  std::string url;         // Of its page.
  double since = 0;
  double until = 0;
  std::string partial;  // Why the scan is not whole; empty if it is.
  bool demo = false;
  CiCosts stats;
  std::vector<WorkflowCosts> workflows;
  std::string classifier;  // With `task`, what gave the diagnoses.
  std::string task;
  std::vector<FlakyJobTotals> jobs;
};

struct Scan {
  ScanSummary summary;
  std::vector<FailedJob> flaky;
  std::vector<FailedJob> failed;  // Those that never passed.
  std::vector<Build> builds;
};

}  // namespace assay::flaky
