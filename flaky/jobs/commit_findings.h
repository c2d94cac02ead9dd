#pragma once

#include <optional>
#include <span>
#include <vector>

#include "flaky/github/github_source.h"
#include "flaky/jobs/scan.h"

namespace assay::flaky {

struct ScannedRun {
  WorkflowRun run;
  std::optional<RunHistory> history;  // Absent if it was not needed, or could not be had.
};

struct JobFinding {
  FailedJob job;                      // Without its log.
  std::vector<WorkflowJob> failures;  // By their start.
};

struct CommitFindings {
  std::vector<Build> builds;
  std::vector<JobFinding> jobs;
  CiCosts costs;
};

// What the runs of one workflow on one commit show. docs/flaky-jobs.md defines the terms.
CommitFindings commit_findings(std::span<const ScannedRun> runs);

}  // namespace assay::flaky
