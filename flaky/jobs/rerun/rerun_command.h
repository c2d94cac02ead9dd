#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flaky/jobs/rerun/rerun_plan.h"
#include "support/limits.h"

namespace assay::flaky {

struct CommandRerunOptions {
  std::vector<std::string> command;  // The program and its arguments; no shell reads them.
  double timeout_seconds = 3600;     // For one try, which then counts as failed.
  int min_reruns = 0;                // That all failed, for the failure to be real.
  Path corpus;                       // JSON Lines, to gain a case. May be empty.
};

struct CommandTry {
  JobTry times;
  int status = 0;
};

struct CommandReruns {
  std::string command;  // As one would type it, without secrets.
  std::size_t most_reruns = 0;
  std::vector<CommandTry> tries;
  std::string verdict;  // "passes", "flaky", "real" or "unsettled"; empty in a plan.
  std::string excerpt;  // Of the first failure's output.
  std::string case_id;  // If a case was added.
};

// Refuses a program that cannot be started, and a corpus that cannot take a case.
CommandReruns plan_command_reruns(const CommandRerunOptions& options, const RerunBudget& budget);

// Runs the command, and again while it fails and the budget lasts.
CommandReruns rerun_command(const CommandRerunOptions& options, const RerunBudget& budget,
                            const Limits& limits, const Notify& notify);

double seconds_since_1970();

}  // namespace assay::flaky
