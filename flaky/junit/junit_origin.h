#pragma once

#include <optional>
#include <span>
#include <string>

#include "flaky/junit/junit_files.h"
#include "support/limits.h"

namespace assay::flaky {

// Where and when a report was written. Empty text is unknown.
struct ReportOrigin {
  std::string commit;
  std::optional<double> time;  // As a sidecar or a folder states it.
  std::string runner;
  std::string platform;
  std::string seed;
  std::optional<bool> dirty;
  std::string digest;  // Of the report, if `tests record` filed it.

  std::optional<double> own_time;  // The report's `timestamp`, if `time` is unknown.
  double file_time = 0;
  bool has_sidecar = false;
  Path run_folder;  // The nearest one named SHA_TIMESTAMP.

  double when() const { return time.value_or(own_time.value_or(file_time)); }
};

// Each field from the sidecar, else from the folder's name.
ReportOrigin origin_of(const JunitFile& file, const Limits& limits);

// NAME.meta.json, for NAME.xml or NAME.xml.gz.
Path sidecar_path(const Path& report);

std::string sidecar_text(const ReportOrigin& origin);

// SHA_TIMESTAMP.
std::string run_folder_name(const ReportOrigin& origin);

// A date and time, or seconds or milliseconds since 1970.
std::optional<double> parse_run_time(const std::string& text);

// A hash in lower case; any other name for a commit as it is.
std::string plain_commit(std::string_view commit);

// Gives each short hash the longest form that is among them, unless it could mean two commits.
void unify_commits(std::span<ReportOrigin> origins);

}  // namespace assay::flaky
