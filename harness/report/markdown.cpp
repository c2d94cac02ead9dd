#include "harness/report/markdown.h"

#include <cctype>

#include "support/text/display.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t widest_prose_cell = 120;

// Escaping does not stop a mention, an issue number or a bare address from becoming a link.
constexpr std::string_view zero_width_space = "&#8203;";

bool is_word_byte(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

// GH-12 is a link to an issue too.
bool ends_with_gh(std::string_view text) {
  return text.size() >= 2 && ascii_lower(text.substr(text.size() - 2)) == "gh" &&
         (text.size() == 2 || !is_word_byte(text, text.size() - 3));
}

std::string emphasised(std::string_view text, Tone tone) {
  const std::string safe = markdown_text(text);
  return !safe.empty() && (tone == Tone::strong || tone == Tone::bad) ? "**" + safe + "**" : safe;
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string shown = printable(text);
  const std::string_view line = trim(shown);
  const std::size_t number_end = line.find_first_not_of("0123456789");
  std::string safe;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const std::string_view rest = line.substr(at + 1);
    const bool starts_a_block =
        rest.starts_with(' ') && at == number_end && std::string_view("+-.)").find(c) != line.npos;
    const bool inside_a_word = at > 0 && is_word_byte(line, at - 1) && is_word_byte(rest, 0);
    if (c == '<' || c == '>' || c == '&') {
      safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (std::string_view("\\`*|~[]#$").find(c) != line.npos || (c == '_' && !inside_a_word) ||
        starts_a_block ||
        (at == 0 && (c == '/' || line.starts_with("--") || line.starts_with("::")))) {
      safe += '\\';
    }
    safe += c;
    if (c == '@' || (c == '#' && is_word_byte(rest, 0)) || (c == ':' && rest.starts_with("//")) ||
        (c == 'w' && rest.starts_with("ww.")) || (c == '-' && ends_with_gh(line.substr(0, at)))) {
      safe += zero_width_space;
    }
  }
  return safe;
}

void MarkdownPage::add_block(const std::string& block) {
  if (block.empty()) return;
  text_ += (text_.empty() ? "" : "\n") + block + "\n";
}

void MarkdownPage::section(std::string_view title) { add_block("## " + markdown_text(title)); }
void MarkdownPage::heading(std::string_view title) { add_block("### " + markdown_text(title)); }
void MarkdownPage::verbatim(std::string_view text) { add_block(markdown_text(text)); }

void MarkdownPage::add_paragraph(std::string_view text, Tone tone, std::size_t /*indent*/) {
  add_block(emphasised(text, tone));
}

void MarkdownPage::table(const Table& table) {
  std::string titles = "|";
  std::string rule = "\n|";
  for (const TableColumn& column : table.columns) {
    titles += " " + markdown_text(column.title) + " |";
    rule += column.holds == TableColumn::Holds::figure ? "--:|" : "---|";
  }
  std::string block = titles + rule;
  for (const std::vector<Cell>& row : table.rows) {
    block += "\n|";
    for (const Cell& cell : row) {
      block += " " + emphasised(fit(printable(cell.text), widest_prose_cell), cell.tone) + " |";
    }
  }
  add_block(block);
}

}  // namespace assay
