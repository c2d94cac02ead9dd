#include "corpus/formats/table_row.h"

#include <algorithm>

namespace assay {
namespace {

constexpr auto npos = std::string_view::npos;

std::size_t after_spaces(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] == ' ') ++at;
  return at;
}

}  // namespace

TableRow::Quoted TableRow::find_close(std::string_view text, std::size_t open, char escape) const {
  Quoted quoted{.close = open, .escape = escape};
  while ((quoted.close = text.find('"', quoted.close + 1)) != npos) {
    const bool doubled = escape == '"' && text.substr(quoted.close + 1).starts_with('"');
    if (!doubled && (escape == '"' || text[quoted.close - 1] != escape)) break;
    quoted.has_escapes = true;
    if (doubled) ++quoted.close;
  }
  const std::size_t end = quoted.close == npos ? npos : after_spaces(text, quoted.close + 1);
  const bool ends_cell = end >= text.size() || text[end] == delimiter_ || text[end] == '\n';
  quoted.end = ends_cell ? end : npos;
  return quoted;
}

TableRow::Status TableRow::parse(std::string_view text, bool last) {
  cells_.clear();
  escaped_.clear();
  has_quoted_cell_ = false;
  std::size_t line_end = std::min(text.find('\n'), text.size());
  for (std::size_t start = 0;;) {
    std::size_t end = npos;
    const std::size_t open = delimiter_ == '\t' ? start : after_spaces(text, start);
    if (open < text.size() && text[open] == '"') {
      Quoted quoted = find_close(text, open, '"');
      // R and MySQL write \" where others double the quote.
      if (quoted.end == npos && quoted.close != npos && text[quoted.close - 1] == '\\') {
        quoted = find_close(text, open, '\\');
      }
      if (quoted.close == npos && !last) return Status::needs_more;
      if (quoted.end == npos && quoted.close > line_end) return Status::unclosed_quote;
      end = quoted.end;
      if (end != npos) {
        has_quoted_cell_ = true;
        if (quoted.has_escapes) escaped_.push_back({cells_.size(), quoted.escape});
        cells_.push_back(text.substr(open + 1, quoted.close - open - 1));
        if (end > line_end) line_end = std::min(text.find('\n', end), text.size());
      }
    }
    if (end == npos) {
      end = std::min(text.substr(0, line_end).find(delimiter_, start), line_end);
      cells_.push_back(text.substr(start, end - start));
    }
    if (end == line_end) break;
    start = end + 1;
  }
  if (line_end == text.size() && !last) return Status::needs_more;
  size_ = std::min(line_end + 1, text.size());
  unescape_cells();
  return Status::whole;
}

void TableRow::parse_literally(std::string_view text) {
  std::string_view line = text.substr(0, text.find('\n'));
  size_ = std::min(line.size() + 1, text.size());
  has_quoted_cell_ = false;
  cells_.clear();
  for (std::size_t end = 0; end != npos; line.remove_prefix(end + 1)) {
    end = line.find(delimiter_);
    cells_.push_back(line.substr(0, end));
  }
}

void TableRow::unescape_cells() {
  if (escaped_.empty()) return;
  unescaped_.clear();
  unescaped_.reserve(size_);  // Cells point into it, so it must not move.
  for (const auto [index, escape] : escaped_) {
    const std::size_t start = unescaped_.size();
    std::string_view rest = cells_[index];
    for (std::size_t quote = rest.find('"'); quote != npos; quote = rest.find('"')) {
      const std::size_t pair = escape == '"' ? quote : quote - 1;
      unescaped_.append(rest.substr(0, pair)) += '"';
      rest.remove_prefix(pair + 2);
    }
    cells_[index] = std::string_view(unescaped_ += rest).substr(start);
  }
}

}  // namespace assay
