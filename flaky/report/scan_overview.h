#pragma once

#include <cstddef>
#include <optional>

#include "flaky/jobs/scan_file.h"
#include "flaky/jobs/scanner.h"
#include "harness/report/page.h"

namespace assay::flaky {

// What `ci scan` tells a terminal.
struct ScanOverview {
  const SpooledScan& scan;
  Path file;                            // Empty if none was written.
  std::optional<std::size_t> requests;  // Absent if it read files.
};

void render(const ScanOverview& overview, Page& page);

// The summary alone; `stream_scan` gives the lists too.
inline void to_json(Json& json, const ScanOverview& overview) {
  to_json(json, overview.scan.summary);
}

}  // namespace assay::flaky
