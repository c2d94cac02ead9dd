#pragma once

#include <string_view>

#include "support/io/files.h"

namespace assay {

// What marks a text as a log under any task, so that its secrets are masked.

// log, log_file or log_path, however it is spelled.
bool is_log_column(std::string_view name);

// build.log, build.log.gz or build.log.1.
bool is_log_file(const Path& file);

}  // namespace assay
