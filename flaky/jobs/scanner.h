#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "flaky/github/github_source.h"
#include "flaky/jobs/scan.h"
#include "support/io/disk_map.h"
#include "support/progress.h"

namespace assay::flaky {

struct ScanOptions {
  ScanWindow window;
  bool all_logs = false;  // Also those of failures that nobody reran.
  std::size_t requests_at_once = 4;
  Progress progress = ignore_progress;
};

// A scan whose lists lie on disk, so that its memory does not grow with the runs.
struct SpooledScan {
  ScanSummary summary;
  DiskMap lists;
  std::size_t flaky_jobs = 0;
  std::size_t failed_jobs = 0;
  std::size_t expired_logs = 0;
  std::vector<Error> faults;  // The first few of those that made it partial.
};

// It throws only if not one run could be listed. After that, a fault makes the scan partial.
SpooledScan scan_actions(ActionsSource& source, const ScanOptions& options);

// The content of its scan file, in pieces.
void stream_scan(const SpooledScan& scan, const std::function<void(std::string_view)>& write);

}  // namespace assay::flaky
