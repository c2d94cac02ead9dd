#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/io/files.h"

namespace assay::flaky {

struct JunitFile {
  Path path;           // As the user would write it.
  Path real;           // Absolute, with no link among its folders.
  bool named = false;  // Whether it was given itself, and not met in a folder or by a glob.
};

// What `tests record` calls a folder that it is still writing.
constexpr std::string_view unfinished_run_prefix = ".recording-";

// The files that paths, folders and globs stand for, each once, in an order of their own.
// Refused if there are none, or if a path that is no glob does not exist.
std::vector<JunitFile> find_junit_files(const std::vector<std::string>& paths);

// The Error for paths that hold no report.
Error no_junit_reports(const std::vector<std::string>& paths);

// Orders "run-2" before "run-10".
std::string natural_order_key(std::string_view text);

}  // namespace assay::flaky
