#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "corpus/case.h"
#include "flaky/jobs/scan.h"

namespace assay::flaky {

// What a try shows by itself: how long it ran, and at what hour of which day it ended.
Features try_features(const JobTry& failure);

// A repository's past, as it stood at any moment. A build counts from when its first attempt
// ended, and by that attempt alone; a job counts as flaky from when it had both passed and failed.
class BuildHistory {
 public:
  // `scan` must outlive it.
  explicit BuildHistory(const Scan& scan);

  // The developer's and the context's features, from what was known when `failure` ended.
  Features features_of(const FailedJob& job, const JobTry& failure) const;

 private:
  using Builds = std::vector<const Build*>;
  using Jobs = std::vector<const FailedJob*>;

  void add_developer(const Build& build, double now, Features& features) const;
  void add_job(const FailedJob& job, double now, Features& features) const;
  void add_surroundings(const FailedJob& job, const JobTry& failure, Features& features) const;

  std::map<std::int64_t, const Build*> by_id_;
  Builds by_creation_;
  // These hold the builds that passed or failed, in the order in which that became known.
  Builds decided_;
  std::map<std::string, Builds> of_author_;
  std::map<std::int64_t, Builds> of_workflow_;

  std::map<std::string, std::map<std::string, double>> author_commits_;  // To when first built.
  std::map<std::pair<std::int64_t, std::string>, Jobs> of_job_;
  std::map<std::string, Jobs> of_commit_;
};

}  // namespace assay::flaky
