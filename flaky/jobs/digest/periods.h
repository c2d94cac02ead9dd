#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "flaky/jobs/digest/flake_groups.h"
#include "flaky/jobs/digest/trend.h"
#include "support/text/timestamp.h"

namespace assay::flaky {

struct TimeSpan {
  double since = 0;
  double until = 0;
};

// What the trend sets the period against.
enum class TrendBasis : std::uint8_t { halves, period, previous_scan };

struct FlakyReportOptions {
  const Scan* previous = nullptr;
  std::optional<double> period_days;  // Report only the scan's last days.
};

using WorkflowNames = std::set<std::string>;

// The builds and flaky jobs of a span of time.
struct ScanStretch {
  TimeSpan span;
  std::set<const FailedJob*> flakes;
  std::map<std::string, CiCosts> workflows;
  std::size_t never_rerun = 0;

  Flakes among(const Flakes& all) const;

  // Of every workflow, if none is named.
  CiCosts builds_of(const WorkflowNames& names) const;
};

// The period that is reported, and the two that its trends compare.
struct ScanPeriods {
  TrendBasis basis = TrendBasis::halves;
  ScanStretch shown;
  ScanStretch before;
  ScanStretch after;
  std::string no_trend;  // Why there is none; empty if there is.
};

ScanPeriods periods_of(const Scan& scan, const FlakyReportOptions& options);

// Those of this scan, and those of the previous one that this one does not hold again.
Flakes flakes_in(const Scan& scan, const ScanPeriods& periods);

WorkflowNames workflows_of(const Flakes& flakes);

// As a rate among the builds of these workflows.
FlakeTrend trend_of(const Flakes& flakes, const WorkflowNames& workflows,
                    const ScanPeriods& periods);

// A failure with no log may be of any group of its job, and one with no diagnosis of any cause. A
// change stands only as far as it would with those `untold` counted against it.
FlakeTrend cautious_trend(const Flakes& flakes, const Flakes& untold, const ScanPeriods& periods);

}  // namespace assay::flaky
