#include "corpus/tools/wording.h"

#include <utf8proc.h>

#include <algorithm>

#include "corpus/logs/clean_line.h"
#include "corpus/logs/normalise.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::ptrdiff_t lines_of_a_log = 10;

enum class Part { gap, letter, symbol, unspaced };

struct Character {
  Part part = Part::gap;
  std::size_t bytes = 1;
};

// Thai, Lao, Burmese, Khmer, kana and ideographs.
bool has_no_spaces(utf8proc_int32_t c) {
  return (c >= 0x0E00 && c <= 0x0EFF) || (c >= 0x1000 && c <= 0x109F) ||
         (c >= 0x1780 && c <= 0x17FF) || (c >= 0x3040 && c <= 0x30FF) ||
         (c >= 0x3400 && c <= 0x9FFF) || (c >= 0xF900 && c <= 0xFAFF) ||
         (c >= 0x20000 && c <= 0x3FFFF);
}

Character first_character(std::string_view text) {
  if (text.front() >= 'a' && text.front() <= 'z') return {Part::letter};
  if (text.front() == ' ') return {};
  utf8proc_int32_t c = 0;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &c);
  if (size <= 0) return {};
  const auto bytes = static_cast<std::size_t>(size);
  if (has_no_spaces(c)) return {Part::unspaced, bytes};
  // Letters, marks and numbers come first in the list of categories.
  const utf8proc_category_t kind = utf8proc_category(c);
  if (kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_NO) return {Part::letter, bytes};
  const bool is_symbol = kind >= UTF8PROC_CATEGORY_SM && kind <= UTF8PROC_CATEGORY_SO;
  return {is_symbol ? Part::symbol : Part::gap, bytes};
}

// A text that is nothing but timestamps keeps them.
std::string clean_lines(std::string_view text) {
  std::string cleaned;
  std::string scratch;
  for (const std::string_view line : split(text, '\n')) {
    cleaned.append(clean_line(line, scratch)).push_back('\n');
  }
  return trim(cleaned).empty() ? std::string(text) : cleaned;
}

// Most lines of a log are ASCII, which is quick to fold, though the whole log is not.
std::string fold_lines(std::string_view text) {
  std::string folded;
  for (const std::string_view line : split(text, '\n'))
    folded.append(fold_case(line)).push_back('\n');
  folded.pop_back();
  return folded;
}

}  // namespace

bool look_like_logs(const Cases& cases) {
  const std::size_t logs = std::ranges::count_if(cases, [](const Case* item) {
    return std::ranges::count(item->text, '\n') >= lines_of_a_log;
  });
  return 2 * logs > cases.size();
}

std::string plain_form(std::string_view text) {
  std::string form = squeeze_space(trim(fold_lines(clean_lines(text))));
  const std::size_t last = form.find_last_not_of(".!? ");
  if (last != std::string::npos) form.resize(last + 1);
  return form;
}

std::string comparable_form(std::string_view text, bool is_log) {
  const std::string cleaned = clean_lines(text);
  return fold_lines(is_log ? normalise_log(cleaned) : cleaned);
}

void for_each_word(std::string_view text, const std::function<void(std::string_view)>& visit) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const Character next = first_character(text.substr(at));
    if (next.part != Part::letter) {
      if (start < at) visit(text.substr(start, at - start));
      if (next.part != Part::gap) visit(text.substr(at, next.bytes));
      start = at + next.bytes;
    }
    at += next.bytes;
  }
  if (start < text.size()) visit(text.substr(start));
}

bool is_unspaced(std::string_view word) {
  return !word.empty() && first_character(word).part == Part::unspaced;
}

}  // namespace assay
