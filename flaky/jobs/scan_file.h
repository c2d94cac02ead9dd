#pragma once

#include <string>

#include "flaky/jobs/scan.h"
#include "support/io/files.h"
#include "support/json/json.h"

namespace assay::flaky {

constexpr int scan_format = 1;

// Refuses what is not a scan, naming the place. "-" is standard input.
Scan read_scan(const Path& path, const Limits& limits);

// The content of a scan file, which is also what `ci scan --json` prints.
void to_json(Json& json, const Scan& scan);
void write_scan(const Path& path, const Scan& scan);

// A scan's keys but for its three lists.
void to_json(Json& json, const ScanSummary& summary);
void to_json(Json& json, const CiCosts& costs);
void to_json(Json& json, const FailedJob& job);
void to_json(Json& json, const Diagnosis& diagnosis);
void to_json(Json& json, const Build& build);

}  // namespace assay::flaky
