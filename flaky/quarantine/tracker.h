#pragma once

#include <map>
#include <optional>
#include <string>

#include "flaky/quarantine/state.h"
#include "support/net/github_client.h"

namespace assay::flaky {

// The issues and pull requests of a quarantine, on GitHub.
class QuarantineTracker {
 public:
  // The repository is `named`, else GITHUB_REPOSITORY, else the origin of `root`.
  QuarantineTracker(const std::string& named, const Path& root, const Notify& notify);

  // Why GitHub cannot be asked. Empty if it can.
  const std::string& obstacle() const { return obstacle_; }

  // The test's open issue if it has one, else a new one.
  QuarantineIssue open_issue(const QuarantineEntry& entry);
  void close_issue(const QuarantineEntry& entry);

  // Returns its address. With no `base`, it is for the default branch.
  std::string open_pull_request(const std::string& branch, std::string base,
                                const std::string& title, const std::string& body);

 private:
  std::string repository_;
  std::string obstacle_;
  std::optional<GitHubClient> client_;
  std::optional<std::map<std::string, QuarantineIssue>> open_issues_;  // By their first lines.
};

}  // namespace assay::flaky
