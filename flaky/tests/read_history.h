#pragma once

#include <string>
#include <vector>

#include "flaky/junit/test_history.h"
#include "support/error.h"
#include "support/limits.h"

namespace assay::flaky {

struct TestHistoryOptions {
  std::vector<std::string> paths;  // Files, folders and globs.
  double days = 21;                // Up to the newest run.
  Limits limits;
  Notify notify = ignore_notice;
};

// Refuses broken XML by its file and line, and paths that hold no report.
TestHistory read_test_history(const TestHistoryOptions& options);

}  // namespace assay::flaky
