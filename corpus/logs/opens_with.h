#pragma once

#include <string_view>

namespace assay {

// `starts_with`, for what is asked of every line of a log: the first byte spares nearly every call
// of memcmp. `start` is not empty.
[[gnu::always_inline]] constexpr bool opens_with(std::string_view line, std::string_view start) {
  return !line.empty() && line.front() == start.front() && line.starts_with(start);
}

}  // namespace assay
