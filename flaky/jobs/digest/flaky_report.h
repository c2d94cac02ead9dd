#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flaky/jobs/digest/flake_groups.h"
#include "flaky/jobs/digest/periods.h"

namespace assay::flaky {

struct FlakeGroup {
  std::vector<std::string> ids;
  std::string title;
  bool names_an_error = false;
  std::vector<std::string> lines;  // Those of `example` that say what failed.
  const FailedJob* example = nullptr;
  Flakes flakes;
  FlakeCost cost;
  FlakeTrend trend;
  std::optional<FlakeCause> cause;
};

// The flakes of a workflow, a job or a cause.
struct FlakeShare {
  std::string name;
  std::string workflow;    // Of a job.
  std::size_t builds = 0;  // All that could have flaked so.
  std::size_t rerun_builds = 0;
  FlakeCost cost;
  FlakeTrend trend;
};

struct FlakeDay {
  double start = 0;  // Midnight, UTC.
  FlakeCost cost;
};

// Its lists are ranked by waiting time, then by compute time. It points into the scans.
struct FlakyReport {
  ScanSummary scan;
  TimeSpan period;
  TrendBasis basis = TrendBasis::halves;
  TimeSpan before;
  TimeSpan after;
  std::string no_trend;  // Why there is none; empty if there is.

  FlakeShare total;
  std::size_t without_log = 0;
  std::size_t expired = 0;
  std::size_t unclassified = 0;  // Though they have a log.
  std::size_t never_rerun = 0;   // Failed jobs, of which nobody knows whether they are flaky.

  std::vector<FlakeGroup> groups;
  std::vector<FlakeGroup> gone;  // Seen only before the period.
  std::vector<FlakeShare> workflows;
  std::vector<FlakeShare> jobs;
  std::vector<FlakeShare> causes;
  std::vector<FlakeDay> days;

  bool clean() const { return groups.empty() && scan.partial.empty(); }
};

FlakyReport flaky_report(const Scan& scan, const FlakyReportOptions& options);

// All that a group of flakes tells by itself, which is all but its trend.
FlakeGroup described(const LikeFailures& like, Flakes flakes);

// Keeps only the groups that have these ids, or ids that start so. An unknown one is an error.
void keep_groups(FlakyReport& report, const std::vector<std::string>& ids);

}  // namespace assay::flaky
