#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flaky/clusters/failure_clusters.h"
#include "flaky/tests/findings.h"

namespace assay::flaky {

// How far a quarantined test is on its way to release.
struct QuarantineProgress {
  std::string test;  // Its id.
  std::size_t clean_passes = 0;
  std::size_t needed = 0;
  std::string issue_url;
};

// All that `tests analyze` shows, in any format.
struct TestAnalysis {
  TestHistory history;
  std::vector<TestFinding> findings;
  std::vector<FailureCluster> clusters;
  std::string causes;  // Which classifier was asked about how many of them, if any was.
  bool has_baseline = false;
  std::vector<std::string> resolved;     // The baseline's regressions that are none now.
  std::vector<std::string> unconfirmed;  // Those that neither are one now nor have passed.
  std::vector<std::string> vanished;     // Those whose tests no longer run.
  std::vector<QuarantineProgress> quarantined;
  std::string headline;  // "23 failures are 4 bugs; one is a new regression; two tests are flaky."
};

}  // namespace assay::flaky
