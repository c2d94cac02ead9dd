#include "flaky/report/scan_overview.h"

#include <fmt/core.h>

#include <algorithm>

#include "flaky/report/flaky_wording.h"
#include "harness/report/numbers.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t overview_rows = 15;

std::string with_share(std::size_t part, std::size_t whole) {
  return fmt::format("{} ({})", with_commas(part),
                     percent(static_cast<double>(part) / static_cast<double>(whole)));
}

std::string time_spent(double seconds) { return seconds > 0 ? time_lost(seconds) : "-"; }

std::vector<Cell> costs_row(Cell name, const CiCosts& costs) {
  return {std::move(name),
          with_commas(costs.builds),
          with_share(costs.rerun_builds, costs.builds),
          with_share(costs.flaky_builds, costs.builds),
          with_commas(costs.reruns_until_green),
          time_spent(costs.waiting_seconds),
          time_spent(costs.compute_seconds)};
}

void show_start(const std::string& title, Table table, Page& page) {
  const std::size_t rows = table.rows.size();
  if (rows == 0) return;
  table.rows.resize(std::min(rows, overview_rows));
  page.titled_table(title, table);
  if (rows > overview_rows)
    page.paragraph(fmt::format("and {} more in the scan file", rows - overview_rows), Tone::faint);
}

void show_costs(const ScanSummary& summary, Page& page) {
  Table jobs{{name_column("job"),
              name_column("workflow"),
              {"commits"},
              {"reruns"},
              {"waiting"},
              {"compute"}}};
  for (const FlakyJobTotals& job : summary.jobs) {
    jobs.rows.push_back({job.job, job.workflow, with_commas(job.commits), with_commas(job.reruns),
                         time_spent(job.waiting_seconds), time_spent(job.compute_seconds)});
  }
  show_start("Flaky jobs", std::move(jobs), page);
  Table workflows{{name_column("workflow"),
                   {"builds"},
                   {"rerun"},
                   {"flaky"},
                   {"reruns"},
                   {"waiting"},
                   {"compute"}}};
  if (summary.workflows.size() > 1)
    workflows.rows.push_back(costs_row({"all", Tone::strong}, summary.stats));
  for (const WorkflowCosts& it : summary.workflows)
    workflows.rows.push_back(costs_row(it.workflow, it.costs));
  show_start("Builds, and what the flaky ones cost", std::move(workflows), page);
}

}  // namespace

void render(const ScanOverview& overview, Page& page) {
  const SpooledScan& scan = overview.scan;
  const ScanSummary& summary = scan.summary;
  page.section(
      fmt::format("{}, {} to {}", summary.repository.empty() ? "Saved runs" : summary.repository,
                  iso_time(summary.since).substr(0, 10), iso_time(summary.until).substr(0, 10)));
  if (summary.demo)
    page.paragraph("A demo: this repository and its logs are made up.", Tone::faint);
  if (!summary.partial.empty()) page.paragraph("Partial scan: " + summary.partial + ".", Tone::bad);
  if (summary.stats.builds == 0) {
    page.paragraph("No build was created in these days. Look further back with --days.");
  } else if (scan.flaky_jobs == 0) {
    page.paragraph(fmt::format("No flaky job found in {}.", counted(summary.stats.builds, "build")),
                   summary.partial.empty() ? Tone::good : Tone::plain);
  } else {
    page.paragraph(
        fmt::format("{} in {} cost {} of compute. The builds they hit took {} of waiting.",
                    counted(scan.flaky_jobs, "flaky job"), counted(summary.stats.builds, "build"),
                    time_lost(summary.stats.compute_seconds),
                    time_lost(summary.stats.waiting_seconds)),
        Tone::strong);
  }
  show_costs(summary, page);
  page.gap();
  if (scan.failed_jobs > 0) {
    page.paragraph(counted(scan.failed_jobs, "failed job") + " never passed on the same commit.");
  }
  if (scan.expired_logs > 0) {
    page.paragraph(
        fmt::format("The log of {} has expired.", counted(scan.expired_logs, "flaky job")));
  }
  if (overview.requests)
    page.paragraph(counted(*overview.requests, "request") + " to GitHub.", Tone::faint);
  if (overview.file.empty()) {
    page.paragraph(
        "Keep the scan with -o scan.json, for `assay ci classify` and `assay ci report`.",
        Tone::faint);
  } else {
    page.verbatim("Wrote " + overview.file.string());
    if (scan.flaky_jobs > 0) page.paragraph("`assay ci classify` finds the causes.", Tone::faint);
  }
}

}  // namespace assay::flaky
