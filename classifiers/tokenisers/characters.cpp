#include "classifiers/tokenisers/characters.h"

#include <utf8proc.h>

#include <array>

#include "support/text/text.h"

namespace assay {

Decoded first_character(std::string_view text) {
  utf8proc_int32_t character = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &character);
  if (length <= 0) return {replacement_character, 1};
  return {character, static_cast<std::size_t>(length)};
}

void append_character(std::string& text, std::int32_t character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(character, bytes.data()));
}

bool is_white(std::int32_t character) {
  if (character < 0x80) return is_space(static_cast<char>(character));
  const utf8proc_category_t category = utf8proc_category(character);
  return character == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

std::string_view without_white_start(std::string_view text) {
  while (!text.empty() && is_white(first_character(text).character)) {
    text.remove_prefix(first_character(text).bytes);
  }
  return text;
}

std::string_view without_white_end(std::string_view text) {
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && !starts_a_character(text[last])) --last;
    if (!is_white(first_character(text.substr(last)).character)) break;
    text = text.substr(0, last);
  }
  return text;
}

}  // namespace assay
