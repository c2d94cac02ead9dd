#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flaky/jobs/rerun/rerun_journal.h"
#include "flaky/jobs/scan.h"
#include "support/text/timestamp.h"

namespace assay::flaky {

// GitHub's limits on rerunning a run.
constexpr double rerun_window_seconds = 30 * seconds_a_day;
constexpr int most_run_attempts = 50;

struct RerunBudget {
  int reruns_each = 10;
  std::size_t reruns = 50;
  std::optional<double> minutes;  // Of compute.

  // How many more reruns of that length it pays for.
  std::size_t room(const RerunSpending& spent, double seconds_each) const;
};

struct RerunChoice {
  std::vector<std::string> workflows;  // Names, ids or patterns with "*". Empty for all.
  bool include_rerun = false;          // Also what somebody reran, but fewer times.
};

enum class RerunOutcome : std::uint8_t {
  planned,
  flaky,
  real,
  over_budget,
  too_old,
  too_many_attempts,
  may_deploy,  // By its name, and its workflow was not asked for by name.
  refused,
  cancelled,
  under_way,
};

struct RerunTarget {
  FailedJob job;
  std::int64_t run_id = 0;
  double seconds_each = 0;  // The mean of its tries, in whole seconds.
  std::size_t allowed = 0;  // The reruns that the budget has for it if all before it fail.
  std::size_t requested = 0;
  RerunOutcome outcome = RerunOutcome::planned;
  std::string detail;
};

struct RerunPlan {
  std::string repository;
  std::vector<RerunTarget> targets;  // Those already begun, then the newest first.
  std::size_t rerun_by_others = 0;
  RerunSpending spent_before;  // By work that was broken off.
  RerunSpending at_most;
  bool applied = false;
};

// Whether a workflow or job of this name is likely to change the world outside.
bool sounds_like_deployment(const std::string& name);

RerunPlan plan_reruns(const Scan& scan, const RerunChoice& choice, const RerunBudget& budget,
                      const RerunJournal& journal, double now);

}  // namespace assay::flaky
