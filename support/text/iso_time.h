#pragma once

#include <fmt/chrono.h>

#include <cmath>
#include <ctime>
#include <string>

namespace assay {

// Seconds since 1970 as 2026-03-01T12:00:00Z.
inline std::string iso_time(double seconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z",
                     fmt::gmtime(static_cast<std::time_t>(std::floor(seconds))));
}

}  // namespace assay
