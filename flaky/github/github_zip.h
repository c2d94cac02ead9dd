#pragma once

#include <optional>
#include <string>

#include "support/io/files.h"
#include "support/limits.h"

namespace assay::flaky {

// The excerpt of one job's log in the zip of a run's attempt, if it is there. Errors name `origin`.
std::optional<std::string> excerpt_job_in_zip(const Path& zip, const std::string& origin,
                                              const std::string& job, const Limits& limits);

}  // namespace assay::flaky
