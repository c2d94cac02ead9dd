#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace assay::flaky {

// Source files are edited as bytes, so that their encoding and line ends stay as they are.

constexpr std::string_view source_bom = "\xEF\xBB\xBF";

// Where the line after the one at `at` starts, or the end.
inline std::size_t next_line_start(std::string_view source, std::size_t at) {
  at = source.find_first_of("\r\n", at);
  if (at == std::string_view::npos) return source.size();
  return at + (source.substr(at).starts_with("\r\n") ? 2 : 1);
}

// Lines count from 1. The first starts after a byte order mark.
inline std::size_t start_of_line(std::string_view source, std::size_t line) {
  std::size_t at = source.starts_with(source_bom) ? source_bom.size() : 0;
  for (; line > 1 && at < source.size(); --line) at = next_line_start(source, at);
  return at;
}

// That of the line at `at`, or failing that of the one before.
inline std::string line_ending_near(std::string_view source, std::size_t at) {
  at = source.find_first_of("\r\n", at);
  if (at == std::string_view::npos) at = source.find_last_of("\r\n");
  if (at == std::string_view::npos) return "\n";
  const bool both = source.substr(at).starts_with("\r\n") ||
                    (at > 0 && source.substr(at - 1).starts_with("\r\n"));
  return both ? "\r\n" : std::string(1, source[at]);
}

}  // namespace assay::flaky
