#pragma once

#include <string>
#include <string_view>

#include "flaky/junit/junit.h"
#include "flaky/junit/junit_origin.h"

namespace assay::flaky {

// The system that a name speaks of, such as "windows" for "win-2022-7" or "linux-arm" for
// "ubuntu aarch64". Empty if it speaks of none.
std::string platform_in(std::string_view name);

// As the origin states it; else from the report's properties, its runner, its host or its path.
std::string platform_of(const ReportOrigin& origin, const JunitReport& report, const Path& path);

}  // namespace assay::flaky
