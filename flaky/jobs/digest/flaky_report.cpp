#include "flaky/jobs/digest/flaky_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "support/error.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr double most_days = 3660;
constexpr std::size_t title_columns = 100;

FlakeShare share_of(const Flakes& flakes, const WorkflowNames& workflows,
                    const ScanPeriods& periods) {
  const CiCosts builds = periods.shown.builds_of(workflows);
  FlakeShare share;
  share.builds = builds.builds;
  share.rerun_builds = builds.rerun_builds;
  share.cost = cost_of(periods.shown.among(flakes));
  return share;
}

template <typename Item>
void rank(std::vector<Item>& items) {
  std::ranges::stable_sort(items, std::greater{}, [](const Item& item) {
    return std::pair(item.cost.waiting_seconds, item.cost.compute_seconds);
  });
}

// A name, and the workflow that it is within.
using ShareKey = std::pair<std::string, std::string>;

std::vector<FlakeShare> shares_by(ShareKey (*key_of)(const FailedJob&), const Flakes& flakes,
                                  const ScanPeriods& periods, const Flakes& untold = {}) {
  std::map<ShareKey, Flakes> parts;
  for (const FailedJob* job : flakes) parts[key_of(*job)].push_back(job);
  std::vector<FlakeShare> shares;
  for (const auto& [key, part] : parts) {
    FlakeShare share = share_of(part, workflows_of(part), periods);
    share.trend = cautious_trend(part, untold, periods);
    std::tie(share.name, share.workflow) = key;
    if (share.cost.failures > 0) shares.push_back(std::move(share));
  }
  rank(shares);
  return shares;
}

bool has_cause(const FailedJob& job) { return job.diagnosis && !job.diagnosis->label.empty(); }

ShareKey workflow_key(const FailedJob& job) { return {job.workflow, ""}; }
ShareKey job_key(const FailedJob& job) { return {job.job, job.workflow}; }
ShareKey cause_key(const FailedJob& job) {
  return {job.diagnosis && !job.diagnosis->label.empty() ? job.diagnosis->label : "not classified",
          ""};
}

std::vector<FlakeDay> days_of(const Flakes& flakes, TimeSpan period) {
  const double last = std::ceil(period.until / seconds_a_day) - 1;
  const double first = std::clamp(std::floor(period.since / seconds_a_day), last - most_days, last);
  std::vector<Flakes> parts(static_cast<std::size_t>(last - first) + 1);
  for (const FailedJob* job : flakes) {
    const double day = std::clamp(std::floor(failure_time(*job) / seconds_a_day), first, last);
    parts[static_cast<std::size_t>(day - first)].push_back(job);
  }
  std::vector<FlakeDay> days;
  days.reserve(parts.size());
  for (const Flakes& part : parts) {
    days.push_back({(first + static_cast<double>(days.size())) * seconds_a_day, cost_of(part)});
  }
  return days;
}

void add_groups(FlakyReport& report, const Flakes& flakes, const ScanPeriods& periods) {
  Flakes without_log = flakes;
  std::erase_if(without_log, [](const FailedJob* job) { return has_log(*job); });
  for (const LikeFailures& like : like_failures(flakes)) {
    const FlakeTrend trend = cautious_trend(like.flakes, without_log, periods);
    const Flakes shown = periods.shown.among(like.flakes);
    if (shown.empty() && trend.direction != TrendDirection::gone) continue;
    FlakeGroup group = described(like, shown.empty() ? periods.before.among(like.flakes) : shown);
    group.trend = trend;
    (shown.empty() ? report.gone : report.groups).push_back(std::move(group));
  }
  rank(report.groups);
  rank(report.gone);
}

}  // namespace

FlakeGroup described(const LikeFailures& like, Flakes flakes) {
  FlakeGroup group;
  group.ids = like.ids;
  group.names_an_error = like.signature.names_an_error;
  group.cost = cost_of(flakes);
  group.cause = cause_of(flakes);
  group.example = group.cause ? group.cause->example : flakes.back();
  group.flakes = std::move(flakes);
  const FailedJob& job = *group.example;
  if (has_log(job)) group.lines = signature_of(job.excerpt).lines;
  const char* lack = has_log(job)                   ? "the log names no error"
                     : job.log == LogState::expired ? "the log has expired"
                                                    : "no log";
  const std::string title = group.names_an_error ? squeeze_space(group.lines.front())
                                                 : fmt::format("{}: {}", job.job, lack);
  group.title = fit(printable(title), title_columns);
  return group;
}

FlakyReport flaky_report(const Scan& scan, const FlakyReportOptions& options) {
  const ScanPeriods periods = periods_of(scan, options);
  const Flakes flakes = flakes_in(scan, periods);
  const Flakes shown = periods.shown.among(flakes);
  FlakyReport report;
  report.scan = scan.summary;
  report.period = periods.shown.span;
  report.basis = periods.basis;
  report.before = periods.before.span;
  report.after = periods.after.span;
  report.no_trend = periods.no_trend;
  report.total = share_of(flakes, {}, periods);
  report.total.trend = trend_of(flakes, {}, periods);
  report.never_rerun = periods.shown.never_rerun;
  for (const FailedJob* job : shown) {
    if (!has_log(*job)) ++report.without_log;
    if (job->log == LogState::expired) ++report.expired;
    if (has_log(*job) && !has_cause(*job)) ++report.unclassified;
  }
  add_groups(report, flakes, periods);
  report.workflows = shares_by(workflow_key, flakes, periods);
  report.jobs = shares_by(job_key, flakes, periods);
  Flakes undiagnosed = flakes;
  std::erase_if(undiagnosed, [](const FailedJob* job) { return has_cause(*job); });
  if (cause_of(shown)) report.causes = shares_by(cause_key, flakes, periods, undiagnosed);
  report.days = days_of(shown, report.period);
  return report;
}

void keep_groups(FlakyReport& report, const std::vector<std::string>& ids) {
  if (ids.empty()) return;
  const auto has_id = [](const FlakeGroup& group, const std::string& id) {
    return std::ranges::any_of(group.ids, [&](const auto& own) { return own.starts_with(id); });
  };
  for (const std::string& id : ids) {
    if (std::ranges::any_of(report.groups, [&](const auto& group) { return has_id(group, id); })) {
      continue;
    }
    std::vector<std::string> known;
    known.reserve(report.groups.size());
    for (const FlakeGroup& group : report.groups) known.push_back(group.ids.front());
    throw Error(fmt::format("no group of this period has the id '{}'", id),
                {known.empty() ? "the period had no flaky job" : "groups: " + join_some(known)});
  }
  std::erase_if(report.groups, [&](const FlakeGroup& group) {
    return std::ranges::none_of(ids, [&](const std::string& id) { return has_id(group, id); });
  });
}

}  // namespace assay::flaky
