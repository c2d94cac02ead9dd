#include "flaky/jobs/digest/periods.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "support/error.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// A span that reaches an end of the scan takes all beyond it: a job may start after the scan did.
ScanStretch stretch_of(const Scan& scan, TimeSpan span) {
  const auto holds = [&](double time) {
    return span.since < span.until && (time >= span.since || span.since <= scan.summary.since) &&
           (time < span.until || span.until >= scan.summary.until);
  };
  ScanStretch stretch;
  stretch.span = span;
  for (const FailedJob& job : scan.flaky) {
    if (holds(failure_time(job))) stretch.flakes.insert(&job);
  }
  for (const FailedJob& job : scan.failed) {
    if (job.tries.size() == 1 && holds(failure_time(job))) ++stretch.never_rerun;
  }
  for (const Build& build : scan.builds) {
    if (!holds(build.created)) continue;
    CiCosts& costs = stretch.workflows[build.workflow];
    ++costs.builds;
    if (build.rerun) ++costs.rerun_builds;
  }
  return stretch;
}

// 1 for up, -1 for down.
int sense_of(TrendDirection direction) {
  if (direction == TrendDirection::appeared || direction == TrendDirection::rising) return 1;
  return direction == TrendDirection::gone || direction == TrendDirection::falling ? -1 : 0;
}

}  // namespace

Flakes ScanStretch::among(const Flakes& all) const {
  Flakes kept;
  std::ranges::copy_if(all, std::back_inserter(kept),
                       [&](const FailedJob* job) { return flakes.contains(job); });
  return kept;
}

CiCosts ScanStretch::builds_of(const WorkflowNames& names) const {
  CiCosts sum;
  for (const auto& [name, costs] : workflows) {
    if (!names.empty() && !names.contains(name)) continue;
    sum.builds += costs.builds;
    sum.rerun_builds += costs.rerun_builds;
  }
  return sum;
}

ScanPeriods periods_of(const Scan& scan, const FlakyReportOptions& options) {
  const double since = scan.summary.since;
  const double until = std::max(scan.summary.until, since + 1);
  ScanPeriods periods;
  if (options.previous != nullptr) {
    const ScanSummary& old = options.previous->summary;
    if (ascii_lower(old.repository) != ascii_lower(scan.summary.repository)) {
      throw Error(fmt::format("the previous scan is of {}, not of {}", old.repository,
                              scan.summary.repository),
                  {"give --previous an earlier scan of the same repository"});
    }
    periods.basis = TrendBasis::previous_scan;
    periods.shown = periods.after = stretch_of(scan, {since, until});
    periods.before =
        stretch_of(*options.previous,
                   {old.since, std::clamp(since, old.since, std::max(old.since, old.until))});
    if (!old.partial.empty()) periods.no_trend = "the previous scan is partial";
    if (old.since >= since) periods.no_trend = "the previous scan starts no earlier than this one";
  } else if (options.period_days) {
    const double length = *options.period_days * seconds_a_day;
    const double start = std::max(since, until - length);
    periods.basis = TrendBasis::period;
    periods.shown = periods.after = stretch_of(scan, {start, until});
    periods.before = stretch_of(scan, {std::max(since, start - length), start});
    if (start == since) periods.no_trend = "the scan reaches no further back than the period";
  } else {
    const double middle = std::floor((since + until) / 2);
    periods.shown = stretch_of(scan, {since, until});
    periods.before = stretch_of(scan, {since, middle});
    periods.after = stretch_of(scan, {middle, until});
  }
  if (!scan.summary.partial.empty()) periods.no_trend = "the scan is partial";
  if (periods.no_trend.empty() &&
      (periods.before.workflows.empty() || periods.after.workflows.empty())) {
    periods.no_trend = "one of the two periods has no builds";
  }
  return periods;
}

Flakes flakes_in(const Scan& scan, const ScanPeriods& periods) {
  Flakes flakes;
  for (const FailedJob& job : scan.flaky) flakes.push_back(&job);
  if (periods.basis == TrendBasis::previous_scan) {
    flakes.insert(flakes.end(), periods.before.flakes.begin(), periods.before.flakes.end());
  }
  std::ranges::stable_sort(flakes, {}, [](const FailedJob* job) { return failure_time(*job); });
  return flakes;
}

WorkflowNames workflows_of(const Flakes& flakes) {
  WorkflowNames names;
  for (const FailedJob* job : flakes) names.insert(job->workflow);
  return names;
}

FlakeTrend trend_of(const Flakes& flakes, const WorkflowNames& workflows,
                    const ScanPeriods& periods) {
  const auto rate_in = [&](const ScanStretch& stretch) {
    return FlakeRate{cost_of(stretch.among(flakes)).builds, stretch.builds_of(workflows).builds};
  };
  FlakeTrend trend = trend_between(rate_in(periods.before), rate_in(periods.after));
  if (!periods.no_trend.empty()) trend.direction = TrendDirection::unknown;
  if (trend.direction == TrendDirection::appeared &&
      failure_time(*flakes.front()) < periods.before.span.since) {
    trend.direction = TrendDirection::rising;
  }
  return trend;
}

FlakeTrend cautious_trend(const Flakes& flakes, const Flakes& untold, const ScanPeriods& periods) {
  FlakeTrend trend = trend_of(flakes, workflows_of(flakes), periods);
  if (std::ranges::find(untold, flakes.front()) != untold.end())
    trend.direction = TrendDirection::unknown;
  const int sense = sense_of(trend.direction);
  if (sense == 0) return trend;
  Flakes possible = flakes;
  for (const FailedJob* job : (sense > 0 ? periods.before : periods.after).among(untold)) {
    const auto same_job = [&](const FailedJob* other) {
      return other->workflow == job->workflow && other->job == job->job;
    };
    if (std::ranges::any_of(flakes, same_job)) possible.push_back(job);
  }
  const TrendDirection least = trend_of(possible, workflows_of(flakes), periods).direction;
  trend.direction = sense_of(least) == sense ? least : TrendDirection::unknown;
  return trend;
}

}  // namespace assay::flaky
