#include "classifiers/llm/template.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "support/text/text.h"

namespace assay {
namespace {

bool is_name_byte(unsigned char byte) {
  return byte >= 0x80 || std::isalnum(byte) != 0 || byte == '_' || byte == '-' || byte == '.' ||
         byte == ' ';
}

// Jinja's and Handlebars' blocks, filters and calls.
void refuse_other_syntax(const TaskFile& file) {
  static const RE2 syntax(
      R"((\{%[-+]?\s*\w+.*?%\}|\{#\s.*?#\}|\{\{\{\s*\w+\s*\}\}\}|\{\{[-~]?\s*(?:[#/>^&$]\s*\w|[\pL_][\w.]*\s*[|(\[~+])[^{}\n]*\}\}))");
  re2::StringPiece found;
  if (!RE2::PartialMatch(file.content, syntax, &found)) return;
  const std::string_view before(file.content.data(), found.data());
  throw Error(Place{file.origin, count_line_ends(before) + 1},
              "assay does not fill " + std::string(found.data(), found.size()),
              {"write it out as your program would, and keep only names such as {{text}}"});
}

}  // namespace

Template::Template(const TaskFile& file) : origin_(file.origin), source_(file.content) {
  refuse_other_syntax(file);
  const std::string_view text = source_;
  std::size_t line = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') ++line;
    if (!text.substr(at).starts_with("{{")) continue;
    const std::size_t end =
        std::find_if_not(text.begin() + at + 2, text.end(), is_name_byte) - text.begin();
    const std::string_view name = trim(text.substr(at + 2, end - at - 2));
    if (!text.substr(end).starts_with("}}") || name.find_first_not_of('.') == name.npos) continue;
    placeholders_.push_back({fold_case(name), {file.origin, line}, at, end + 2});
    at = end + 1;
  }
}

bool Template::has(std::string_view name) const {
  return std::ranges::find(placeholders_, name, &Placeholder::name) != placeholders_.end();
}

std::string Template::fill(
    const std::function<std::string(const std::string& name, std::size_t at)>& value_of) const {
  std::string filled;
  std::size_t copied = 0;
  for (const Placeholder& placeholder : placeholders_) {
    filled.append(source_, copied, placeholder.start - copied);
    filled += value_of(placeholder.name, filled.size());
    copied = placeholder.end;
  }
  return filled.append(source_, copied);
}

}  // namespace assay
