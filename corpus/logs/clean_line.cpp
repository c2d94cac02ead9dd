#include "corpus/logs/clean_line.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "corpus/logs/control_characters.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr char escape = '\x1b';
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The length of the escape sequence that `text` starts with.
std::size_t escape_length(std::string_view text) {
  // Jenkins hides serialised notes between "conceal" and "reset".
  if (text.starts_with("\x1b[8mha:")) return std::min(text.find(escape, 1), text.size());
  std::size_t at = 1;
  const auto skip = [&](char low, char high) {
    const bool inside = at < text.size() && text[at] >= low && text[at] <= high;
    at += inside ? 1 : 0;
    return inside;
  };
  // Buildkite's timestamps are the second kind.
  if (skip(']', ']') || skip('_', '_'))
    return std::min(text.find_first_of("\a\x1b", at), text.size());
  const char last_parameter = skip('[', '[') ? '?' : '/';
  while (skip(' ', last_parameter)) continue;
  skip('0', '~');
  return at;
}

std::string_view without_codes(std::string_view line, std::string& scratch) {
  const auto find_code = [&](std::size_t from) {
    from = find_control(line, from);
    while (from < line.size() && (line[from] == '\t' || line[from] == '^'))
      from = find_control(line, from + 1);
    return from;
  };
  std::size_t code = find_code(0);
  if (code == line.size()) return line;
  if (scratch.size() < line.size()) scratch.resize(line.size());
  std::size_t size = 0;
  for (std::size_t plain = 0;; code = find_code(plain)) {
    size += line.copy(scratch.data() + size, code - plain, plain);
    if (code == line.size()) return {scratch.data(), size};
    plain = code + (line[code] == escape ? escape_length(line.substr(code)) : 1);
  }
}

// As `gh run view --log` and `cat -v` write them.
std::string_view without_written_codes(std::string_view line, std::string& scratch) {
  if (line.find("^[[") == std::string_view::npos) return line;
  static const RE2 code(R"(\^\[\[[\d;]*[mK])", RE2::Latin1);
  scratch = std::string(line);
  while (RE2::GlobalReplace(&scratch, code, "") > 0) continue;
  return scratch;
}

// Takes `shape` off the front of `text`; a 0 in it stands for any digit.
inline bool take(std::string_view& text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (shape[at] == '0' ? !is_digit(text[at]) : text[at] != shape[at]) return false;
  }
  text.remove_prefix(shape.size());
  return true;
}

// GitLab follows its timestamp with the stream: "01O " or, for a continued line, "00E+".
void take_stream(std::string_view& text) {
  if ((text.size() == 3 && (take(text, "00O") || take(text, "00E"))) || text.size() < 4) return;
  if (is_digit(text[0]) && is_digit(text[1]) && (text[2] == 'O' || text[2] == 'E') &&
      (text[3] == ' ' || text[3] == '+')) {
    text.remove_prefix(4);
  }
}

// What `take` does, for the stamp that starts each line of a GitHub log, sixteen bytes at a time.
bool take_github_timestamp(std::string_view& text) {
  using Bytes = unsigned char __attribute__((vector_size(16)));
  constexpr std::string_view shape = "0000-00-00T00:00:00.0000000Z ";
  if (text.size() < shape.size()) return false;
  const auto misfits = [&](std::size_t at) {
    Bytes found;
    Bytes wanted;
    std::memcpy(&found, text.data() + at, sizeof found);
    std::memcpy(&wanted, shape.data() + at, sizeof wanted);
    return found - wanted > (Bytes(wanted == '0') & 9);
  };
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(
      misfits(0) | misfits(shape.size() - sizeof(Bytes)));
  if ((halves[0] | halves[1]) != 0) return false;
  text.remove_prefix(shape.size());
  return true;
}

bool take_timestamp(std::string_view& line) {
  if (take_github_timestamp(line)) {
    take_stream(line);
    return true;
  }
  std::string_view rest = line;
  const bool bracketed = take(rest, "[");
  if (rest.empty() || !is_digit(rest.front())) return false;
  const bool dated =
      take(rest, "0000-00-00T") || take(rest, "0000-00-00 ") || take(rest, "0000/00/00 ");
  if (!take(rest, "00:00:00")) return false;
  if (take(rest, ".0") || take(rest, ",0")) {
    while (!rest.empty() && is_digit(rest.front())) rest.remove_prefix(1);
  }
  for (const std::string_view zone : {"Z", "+00:00", "-00:00", "+0000", "-0000", " UTC"}) {
    if (take(rest, zone)) break;
  }
  if (bracketed && !take(rest, "]")) return false;
  if (!rest.empty() && !take(rest, " ") && !take(rest, "\t")) return false;
  if (dated) take_stream(rest);
  line = rest;
  return true;
}

// Most lines are turned away by their first byte.
inline bool take_stamp_or_mark(std::string_view& line) {
  if (line.empty()) return false;
  if (is_digit(line.front()) || line.front() == '[') return take_timestamp(line);
  return take(line, byte_order_mark);
}

// `gh run view --log` puts the job and the step before GitHub's timestamp.
bool take_job_and_step(std::string_view& line) {
  const std::size_t first = line.find('\t');
  if (first == 0 || first == std::string_view::npos) return false;
  const std::size_t second = line.find('\t', first + 1);
  if (second == std::string_view::npos) return false;
  std::string_view rest = line.substr(second + 1);
  take(rest, byte_order_mark);
  if (std::string_view stamp = rest; !take(stamp, "0000-00-00T00:00:00.0000000Z")) return false;
  line = rest;
  return true;
}

}  // namespace

std::string_view clean_plain_line(std::string_view line) {
  while (line.ends_with(' ')) line.remove_suffix(1);
  while (take_stamp_or_mark(line)) continue;
  return line;
}

std::string_view clean_line(std::string_view line, std::string& scratch) {
  line = without_written_codes(without_codes(line, scratch), scratch);
  while (!line.empty() && (line.back() == ' ' || line.back() == '\t')) line.remove_suffix(1);
  while (take_stamp_or_mark(line) || take_job_and_step(line)) continue;
  return line;
}

}  // namespace assay
