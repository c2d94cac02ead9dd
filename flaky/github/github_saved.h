#pragma once

#include "flaky/github/github_source.h"
#include "support/io/disk_map.h"

namespace assay::flaky {

// A repository's runs from replies of GitHub's API that were saved in a folder. Runs and jobs are
// known by their content, and annotations, logs and zips by the ids in their paths.
class SavedActions : public ActionsSource {
 public:
  SavedActions(const Path& folder, const Limits& limits, Notify notify);

  // From the first run's creation to the last one's.
  ScanWindow span() const { return span_; }

  std::string repository() const override { return repository_; }
  void list_runs(ScanWindow window, const std::function<void(const WorkflowRun&)>& take) override;
  std::optional<RunHistory> history(const WorkflowRun& run, Asking asking) override;
  std::optional<LogExcerpt> log(const WorkflowJob& job, FetchedZips& zips, Asking asking) override;

 private:
  void add_file(const Path& file, const Path& name);
  void add_reply(const Json& reply, const Place& place);
  void add_run(const Json& reply, const Place& place);
  void add_job(const Json& reply, const Place& place);
  std::string time_limit_annotation(const WorkflowJob& job);
  std::vector<WorkflowRun> attempts_of(std::int64_t run_id) const;

  Limits limits_;
  Notify notify_;
  DiskMap saved_;
  ScanWindow span_;
  std::string repository_;
};

}  // namespace assay::flaky
