#pragma once

#include <vector>

#include "cli/arguments/command.h"
#include "flaky/clusters/failure_clusters.h"
#include "flaky/tests/findings.h"
#include "flaky/tests/read_history.h"

namespace assay::cli {

using namespace flaky;

// Which JUnit reports are read and how their tests are judged, alike in every `tests` command.
struct TestHistoryFlags {
  TestHistoryOptions history;
  VerdictSettings verdicts;

  std::vector<Parameter> parameters() {
    return {option("paths", texts_value(history.paths, "PATH|GLOB"),
                   "JUnit XML files, or folders of them (default test-history)"),
            setting("--days", number_value(history.days, 0, 36600),
                    "The window, up to the newest run (default 21)"),
            setting("--flake-threshold", number_value(verdicts.flake_threshold, 0, 1),
                    "The lowest score of a flaky test (default 0.2)"),
            setting("--regression-runs", count_value(verdicts.regression_runs, 1),
                    "Failures in a row that make a regression (default 2)"),
            setting("--min-test-runs", count_value(verdicts.min_runs, 1),
                    "Runs that a stable test must have (default 3)"),
            setting("--confident-flips", count_value(verdicts.confident_flips, 1),
                    "Flips for high confidence in a flaky test (default 2)"),
            setting("--confident-runs", count_value(verdicts.confident_runs, 1),
                    "Runs for high confidence in a stable test (default 10)")};
  }

  TestHistoryOptions options(const Invocation& invocation) const {
    TestHistoryOptions options = history;
    if (options.paths.empty()) {
      options.paths = {"test-history"};
      if (!std::filesystem::exists(options.paths.front())) {
        throw Error("no reports were named, and there is no test-history here",
                    {"name JUnit XML files, or file them with `assay tests record REPORT.xml`"});
      }
    }
    options.limits = invocation.context.limits;
    options.notify = invocation.context.notify;
    return options;
  }

  TestHistory read(const Invocation& invocation) const {
    return read_test_history(options(invocation));
  }
};

inline std::vector<Parameter> cluster_parameters(ClusterSettings& settings) {
  return {setting("--cluster-similarity", number_value(settings.similarity, 0.01, 1),
                  "The Jaccard similarity at which failures are one bug (default 0.7)"),
          setting("--uniform-weights", switch_value(settings.uniform),
                  "Weigh an error's head as the rest of its trace, not double")};
}

}  // namespace assay::cli
