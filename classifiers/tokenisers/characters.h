#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

inline constexpr std::int32_t replacement_character = 0xFFFD;

struct Decoded {
  std::int32_t character = 0;
  std::size_t bytes = 0;
};

// Of a text that is not empty. A byte that is not UTF-8 counts as U+FFFD.
Decoded first_character(std::string_view text);

void append_character(std::string& text, std::int32_t character);

inline bool starts_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
}

// These three mean Unicode's white space.
bool is_white(std::int32_t character);
std::string_view without_white_start(std::string_view text);
std::string_view without_white_end(std::string_view text);

}  // namespace assay
