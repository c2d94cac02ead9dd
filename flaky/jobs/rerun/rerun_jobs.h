#pragma once

#include <cstddef>
#include <functional>

#include "flaky/github/actions.h"
#include "flaky/jobs/rerun/rerun_plan.h"

namespace assay::flaky {

struct RerunPace {
  double poll_seconds = 30;
  double wait_seconds = 6 * 3600;  // For one attempt, which is then left under way.
  std::size_t runs_at_once = 4;
};

struct RerunSurroundings {
  GitHubClient& client;
  RerunJournal& journal;
  std::function<void(const Scan&)> save;  // Called whenever the scan has gained something.
  std::function<double()> now;
  Notify notify;
  Notify tell;  // Of each rerun that is started.
  Limits limits;
  std::optional<Path> cache;  // That of scans, which then need not ask again.
};

// Reruns the planned jobs until each passes or has had its share, and gives each an outcome. What
// has been tried is read from GitHub, so the scan may be out of date.
void rerun_jobs(RerunPlan& plan, Scan& scan, const RerunBudget& budget, const RerunPace& pace,
                const RerunSurroundings& surroundings);

}  // namespace assay::flaky
