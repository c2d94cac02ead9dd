#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flaky/github/actions.h"
#include "support/io/temporary_folder.h"

namespace assay::flaky {

struct RunHistory {
  std::vector<WorkflowJob> jobs;  // Of every attempt, each with the number of its attempt.

  // Earlier attempts, where their jobs do not tell how they ended.
  std::vector<WorkflowRun> attempts;

  std::size_t unexplained = 0;  // Cancelled jobs whose annotations could not be had.
};

struct LogExcerpt {
  bool expired = false;
  std::string text;
};

// The zips downloaded while reading one commit's logs, by run and attempt. Null for one that
// GitHub no longer has.
using FetchedZips = std::map<std::pair<std::int64_t, int>, std::unique_ptr<TemporaryFolder>>;

enum class Asking : std::uint8_t { allowed, stopped };

struct ScanWindow {
  double since = 0;
  double until = 0;
};

// Where a scan reads a repository's runs. Threads can share it. Once asking has stopped, it gives
// only what it already has.
class ActionsSource {
 public:
  virtual ~ActionsSource() = default;

  // Empty if not known.
  virtual std::string repository() const = 0;

  // The runs created in the window, ends included. One may come twice.
  virtual void list_runs(ScanWindow window,
                         const std::function<void(const WorkflowRun&)>& take) = 0;

  virtual std::optional<RunHistory> history(const WorkflowRun& run, Asking asking) = 0;
  virtual std::optional<LogExcerpt> log(const WorkflowJob& job, FetchedZips& zips,
                                        Asking asking) = 0;
};

// Whether a runner worked on it, or still does.
inline bool was_started(const WorkflowJob& job) {
  return job.conclusion != "skipped" && job.conclusion != "action_required" &&
         job.conclusion != "startup_failure";
}

}  // namespace assay::flaky
