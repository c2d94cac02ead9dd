#include "support/text/display.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>

#include "support/text/redact.h"

namespace assay {
namespace {

struct Character {
  utf8proc_int32_t code;  // Negative for a byte that is not UTF-8.
  std::size_t bytes;
};

Character first_character(std::string_view text) {
  if ((text.front() & 0x80) == 0) return {text.front(), 1};
  utf8proc_int32_t code = -1;
  const utf8proc_ssize_t bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &code);
  return bytes > 0 ? Character{code, static_cast<std::size_t>(bytes)} : Character{-1, 1};
}

bool steers_the_terminal(utf8proc_int32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

constexpr bool is_printable_ascii(utf8proc_int32_t code) { return code >= ' ' && code <= '~'; }

std::size_t width_of(Character character) {
  if (is_printable_ascii(character.code)) return 1;
  constexpr utf8proc_int32_t emoji_presentation = 0xFE0F;  // Widens the character before it.
  if (character.code < 0 || character.code == emoji_presentation) return 1;
  if (utf8proc_category(character.code) == UTF8PROC_CATEGORY_MC) return 1;
  return utf8proc_charwidth(character.code);
}

}  // namespace

std::string printable(std::string_view whole) {
  const std::string masked = redact_keys(whole);
  std::string_view text = masked;
  const auto plain = std::ranges::find_if_not(text, is_printable_ascii) - text.begin();
  std::string shown(text.substr(0, plain));
  text.remove_prefix(plain);
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.code == '\n' || character.code == '\t' || character.code == '\r') {
      shown += ' ';
    } else if (character.code < 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (steers_the_terminal(character.code)) {
      shown += fmt::format("\\u{:04x}", character.code);
    } else {
      shown += text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
  return shown;
}

std::string shell_word(std::string_view word) {
  static const RE2 plain(R"([\w./:=,+@%-]+)");
  std::string text(word);
  if (RE2::FullMatch(text, plain)) return text;
  RE2::GlobalReplace(&text, "'", R"('\\'')");
  return "'" + text + "'";
}

std::string without_ci_commands(std::string text, bool within_lines) {
  if (text.find("::") != text.npos) {
    static const RE2 command(R"((?m)^([\t\pZ]*)::)");
    RE2::GlobalReplace(&text, command, R"(\1\\::)");
  }
  if (text.find("##") != text.npos) {
    static const RE2 at_start(R"((?m)^([\t\pZ]*##(?:vso|teamcity)?)\[)");
    static const RE2 anywhere(R"((##(?:vso|teamcity)?)\[)");
    RE2::GlobalReplace(&text, within_lines ? anywhere : at_start, R"(\1\\[)");
  }
  return text;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += width_of(character);
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::size_t bytes_within(std::string_view text, std::size_t columns) {
  std::size_t bytes = 0;
  for (std::size_t width = 0; bytes < text.size();) {
    const Character character = first_character(text.substr(bytes));
    width += width_of(character);
    if (width > columns) break;
    bytes += character.bytes;
  }
  return bytes;
}

std::string fit(std::string_view text, std::size_t columns) {
  if (bytes_within(text, columns) == text.size()) return std::string(text);
  if (columns == 0) return "";
  return std::string(text.substr(0, bytes_within(text, columns - 1))) + "…";
}

std::string fit_middle(std::string_view text, std::size_t columns) {
  std::size_t width = display_width(text);
  if (width <= columns || columns < 8) return fit(text, columns);
  const std::size_t end_columns = (columns - 1) / 2;
  const std::string start = fit(text, columns - end_columns);
  while (width > end_columns) {
    const Character character = first_character(text);
    width -= width_of(character);
    text.remove_prefix(character.bytes);
  }
  return start + std::string(text);
}

}  // namespace assay
