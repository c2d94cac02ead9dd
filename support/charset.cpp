#include "support/charset.h"

#include <iconv.h>
#include <langinfo.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdint>
#include <optional>
#include <utility>

#include "support/display.h"
#include "support/environment.h"
#include "support/text.h"

namespace assay {
namespace {

constexpr auto ascii_signs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"─–—", "-"},
    {"│┃┊", "|"},
    {"└├┤", "+"},
    {"█", "#"},
    {"●", "o"},
    {"▼", "v"},
    {"·", "."},
    {"×", "x"},
    {"≈", "~"},
    {"›", ">"},
    {"²", "^2"},
    {"…", ".."},
    {"→", "->"},
    {"≥", ">="},
    {"≤", "<="},
    {"±", "+-"},
});

// Empty for C and POSIX.
std::string locale_charset() {
  std::string name;
  for (const char* variable : {"LANG", "LC_CTYPE", "LC_ALL"}) {
    name = environment(variable).value_or(name);
  }
  if (name == "C" || name == "POSIX") return "";
  // The name comes first: ssh passes on that of a locale which only the terminal's machine has.
  if (const std::size_t dot = name.find('.'); dot != name.npos) {
    return name.substr(dot + 1, name.find('@', dot) - dot - 1);
  }
  locale_t locale = name.empty() ? nullptr : ::newlocale(LC_CTYPE_MASK, name.c_str(), nullptr);
  if (locale == nullptr) return "UTF-8";
  std::string charset = ::nl_langinfo_l(CODESET, locale);
  ::freelocale(locale);
  return charset;
}

class CharsetConverter {
 public:
  explicit CharsetConverter(const std::string& charset) {
    if (charset.empty()) return;
    iconv_t opened = ::iconv_open(charset.c_str(), "UTF-8");
    if (reinterpret_cast<std::intptr_t>(opened) != -1) state_ = opened;
  }
  CharsetConverter(const CharsetConverter&) = delete;
  CharsetConverter& operator=(const CharsetConverter&) = delete;
  ~CharsetConverter() {
    if (state_ != nullptr) ::iconv_close(state_);
  }

  bool knows_charset() const { return state_ != nullptr; }

  std::optional<std::string> convert(std::string character) {
    std::array<char, 16> converted{};
    char* from = character.data();
    char* to = converted.data();
    std::size_t left = character.size();
    std::size_t room = converted.size();
    if (state_ == nullptr || ::iconv(state_, &from, &left, &to, &room) != 0) return std::nullopt;
    return std::string(converted.data(), to);
  }

 private:
  iconv_t state_ = nullptr;
};

std::string_view first_utf8_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0) == 0x80) ++size;
  return text.substr(0, size);
}

}  // namespace

std::string in_locale_charset(std::string_view text) {
  const std::string charset = locale_charset();
  if (const std::string name = ascii_lower(charset); name == "utf-8" || name == "utf8") {
    return std::string(text);
  }
  CharsetConverter converter(charset);
  std::string shown;
  std::size_t overhang = 0;  // Columns that signs have gained, to take from the next wide gap.
  while (!text.empty()) {
    const std::string_view character = first_utf8_character(text);
    const auto* sign = std::ranges::find_if(
        ascii_signs, [&](const auto& row) { return row.first.find(character) != text.npos; });
    if (character == "\n") overhang = 0;
    if (overhang > 0 && text.starts_with("  ")) {
      --overhang;
    } else if (character.size() == 1) {
      shown += character;
    } else if (const auto converted = converter.convert(std::string(character))) {
      shown += *converted;
    } else if (sign != ascii_signs.end()) {
      shown += sign->second;
      overhang += sign->second.size() - 1;
    } else {
      shown += converter.knows_charset() ? std::string(display_width(character), '?') : character;
    }
    text.remove_prefix(character.size());
  }
  return shown;
}

}  // namespace assay
