#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// As ==, but for the size of most labels and keys it makes no call.
inline bool is_same_text(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || a.size() - 8 > 8) return a == b;
  const std::size_t last = a.size() - 8;
  return std::memcmp(&a[last], &b[last], 8) == 0 && std::memcmp(&a[0], &b[0], 8) == 0;
}

// Without outer white space, the no-break space included.
std::string_view trim_spaces(std::string_view text);

// The same. Most texts need nothing done, which shows by their ends.
inline std::string_view trim(std::string_view text) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (is_plain(text.front()) && is_plain(text.back())) ? text
                                                                           : trim_spaces(text);
}

// Each run of white space as one space, and none at the ends.
std::string squeeze_space(std::string_view text);

std::string ascii_lower(std::string_view text);

// Composed and case-folded by Unicode's rules: equal for texts that differ only in letter case.
std::string fold_case(std::string_view text);

std::size_t count_line_ends(std::string_view text);

// Keeps empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> parts, std::string_view separator);

// "a, b, c and 12 more".
std::string join_some(std::span<const std::string> parts, std::size_t most = 12);

// The longest start of `text` within `bytes` that cuts no character in two.
std::string_view utf8_prefix(std::string_view text, std::size_t bytes);

// The whole of `text` as a finite number, in any locale.
std::optional<double> parse_number(std::string_view text);

// true, yes, on and 1, or their opposites, in any letter case.
std::optional<bool> parse_flag(std::string_view text);

// "12,345".
std::string with_commas(std::size_t number);

// "1 case", "1,200 cases".
std::string counted(std::size_t number, std::string_view noun);

// "256 MiB".
std::string describe_size(std::size_t bytes);

// A hint for an unknown word: the nearest known one if any is near, else the list of them.
std::string suggest(std::string_view word, std::span<const std::string> known);

}  // namespace assay
