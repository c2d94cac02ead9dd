#pragma once

#include <atomic>
#include <optional>

#include "flaky/github/github_source.h"
#include "support/io/cache_store.h"

namespace assay::flaky {

// A repository's runs from GitHub's API. The jobs of finished attempts and the excerpts of logs
// are kept below `cache`, and never asked for again.
class LiveActions : public ActionsSource {
 public:
  LiveActions(GitHubClient& client, std::string_view repository, const std::optional<Path>& cache,
              const Limits& limits, const Notify& notify);

  std::string repository() const override { return api_.repository(); }
  void list_runs(ScanWindow window, const std::function<void(const WorkflowRun&)>& take) override;
  std::optional<RunHistory> history(const WorkflowRun& run, Asking asking) override;
  std::optional<LogExcerpt> log(const WorkflowJob& job, FetchedZips& zips, Asking asking) override;

 private:
  RunHistory fetch_history(const WorkflowRun& run);
  std::optional<std::string> time_limit_annotation(const WorkflowJob& job, Asking asking);
  std::optional<std::string> excerpt_from_zip(const WorkflowJob& job, FetchedZips& zips);

  GitHubClient& client_;
  ActionsApi api_;
  Limits limits_;
  std::unique_ptr<CacheStore> cache_;
  std::atomic<bool> annotations_refused_ = false;
};

}  // namespace assay::flaky
