#include "classifiers/remote/tokens.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::int64_t tokens_of_the_mark = 24;

// In tenths of a token.
std::int64_t weight_of(unsigned char byte) {
  if (byte >= 'a' && byte <= 'z') return 3;
  if (byte == ' ') return 1;
  return byte >= 0x80 || (byte >= 'A' && byte <= 'Z') ? 5 : 10;
}

template <typename Iterator>
std::size_t bytes_within_tokens(Iterator byte, const Iterator& end, std::int64_t tokens) {
  std::size_t bytes = 0;
  for (std::int64_t left = 10 * tokens; byte != end && (left -= weight_of(*byte)) >= 0; ++byte)
    ++bytes;
  return bytes;
}

bool starts_a_character(unsigned char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

std::int64_t estimate_tokens(std::string_view text) {
  std::int64_t tenths = 0;
  for (const char byte : text) tenths += weight_of(byte);
  return (tenths + 9) / 10;
}

std::string shortened_to(std::string_view text, std::int64_t tokens) {
  if (estimate_tokens(text) <= tokens) return std::string(text);
  const std::int64_t half = std::max<std::int64_t>(0, tokens - tokens_of_the_mark) / 2;
  const std::string_view start =
      utf8_prefix(text, bytes_within_tokens(text.begin(), text.end(), half));
  std::string_view end =
      text.substr(text.size() - bytes_within_tokens(text.rbegin(), text.rend(), half));
  while (!end.empty() && !starts_a_character(end.front())) end.remove_prefix(1);
  const std::string_view middle =
      text.substr(start.size(), text.size() - start.size() - end.size());
  return fmt::format("{}\n[... {} left out ...]\n{}", start,
                     counted(std::ranges::count_if(middle, starts_a_character), "character"), end);
}

}  // namespace assay
