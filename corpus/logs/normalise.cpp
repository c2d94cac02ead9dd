#include "corpus/logs/normalise.h"

#include <algorithm>
#include <array>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_hex(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

std::string_view leading_word(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_alphanumeric) - text.begin());
}

constexpr std::string_view uuid_shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool starts_with_uuid(std::string_view text) {
  return std::ranges::equal(text.substr(0, uuid_shape.size()), uuid_shape,
                            [](char c, char shape) { return shape == 'x' ? is_hex(c) : c == '-'; });
}

bool is_id(std::string_view word) {
  if (word.size() > 2 && word.starts_with("0x")) return std::ranges::all_of(word.substr(2), is_hex);
  if (word.size() < 7) return false;
  std::size_t switches = 0;
  for (std::size_t at = 1; at < word.size(); ++at) {
    if (is_digit(word[at]) != is_digit(word[at - 1])) ++switches;
  }
  return switches >= (std::ranges::all_of(word, is_hex) ? 1 : 4);
}

// E0308, CS1002, TS2345, LNK2019.
bool is_diagnostic_code(std::string_view word) {
  const std::size_t letters = std::ranges::find_if_not(word, is_upper) - word.begin();
  const std::string_view number = word.substr(letters);
  return letters >= 1 && letters <= 4 && number.size() >= 3 && number.size() <= 5 &&
         std::ranges::all_of(number, is_digit);
}

bool is_status(std::string_view word, std::string_view previous_word, std::string_view after) {
  constexpr std::array cues{"code", "status",   "signal",   "errno", "error",
                            "exit", "returned", "response", "http",  "got"};
  if (word.size() > 3 || !std::ranges::all_of(word, is_digit)) return false;
  if (after.size() > 1 && after[0] == '.' && is_digit(after[1])) return false;
  if (std::ranges::find(cues, ascii_lower(previous_word)) != cues.end()) return true;
  if (word.size() != 3 || (word[0] != '4' && word[0] != '5')) return false;
  // "HTTPError: 503" and "statusCode=429".
  const std::string previous = ascii_lower(previous_word);
  for (const char* ending : {"error", "exception", "code", "status"}) {
    if (previous.ends_with(ending)) return true;
  }
  // "503 Service Unavailable".
  return after.size() > 1 && after[0] == ' ' && is_upper(after[1]);
}

void append_without_digits(std::string& masked, std::string_view word) {
  for (std::size_t at = 0; at < word.size(); ++at) {
    if (!is_digit(word[at])) {
      masked += word[at];
    } else if (at == 0 || !is_digit(word[at - 1])) {
      masked += '0';
    }
  }
}

}  // namespace

std::string normalise_log(std::string_view log) {
  std::string masked;
  masked.reserve(log.size());
  std::string_view previous_word;
  while (!log.empty()) {
    const bool uuid = starts_with_uuid(log);
    const std::string_view word = uuid ? log.substr(0, uuid_shape.size()) : leading_word(log);
    if (word.empty()) {
      if (log.front() == '\n') previous_word = {};
      masked += log.front();
      log.remove_prefix(1);
      continue;
    }
    log.remove_prefix(word.size());
    if (uuid || is_id(word)) {
      masked += "ID";
    } else if (is_diagnostic_code(word) || is_status(word, previous_word, log)) {
      masked += word;
    } else {
      append_without_digits(masked, word);
    }
    // The cue of "HTTP/2 503" reaches past the version.
    if (previous_word != "HTTP" || word.size() > 1) previous_word = word;
  }
  return masked;
}

}  // namespace assay
