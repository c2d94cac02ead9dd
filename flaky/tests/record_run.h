#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/report/page.h"
#include "support/error.h"
#include "support/io/files.h"
#include "support/json/json.h"
#include "support/limits.h"

namespace assay::flaky {

// What is not given comes from a report's own sidecar or folder, then from git, then from the CI.
struct RunRecording {
  std::vector<std::string> paths;  // Files, folders and globs: the reports of one run.
  Path history = "test-history";
  std::string commit;
  std::optional<double> time;
  std::string runner;
  std::string platform;
  std::string seed;
  std::optional<bool> dirty;
  Limits limits;
  Notify notify = ignore_notice;
};

struct FiledReport {
  Path report;
  Path stored;
  bool is_new = true;  // Whether the history lacked it.
  std::string commit;
  bool dirty = false;
  std::size_t testcases = 0;
  std::size_t failed = 0;
};

struct RecordedRun {
  std::vector<FiledReport> reports;
};

// Copies reports into the history, each with a sidecar. If one is broken, none is copied.
RecordedRun record_run(const RunRecording& options);

void render(const RecordedRun& run, Page& page);
void to_json(Json& json, const RecordedRun& run);

}  // namespace assay::flaky
