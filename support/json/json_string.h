#pragma once

#include <cstddef>
#include <string_view>

namespace assay {

// Where the JSON string that opens at `opening` closes; at or past the end if it never does.
constexpr std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = opening + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

}  // namespace assay
