#include "corpus/formats/table_row.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>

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
  escaped_.clear();
  has_quoted_cell_ = false;
  std::size_t line_end = std::min(text.find('\n'), text.size());
  const bool has_quote = text.substr(0, line_end).find('"') != npos;
  if (has_quote) {
    cells_.clear();
  } else {
    split_line(text.substr(0, line_end));
  }
  for (std::size_t start = 0; has_quote;) {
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

// Eight bytes at a time, since cells are too short to be worth a search each.
[[gnu::flatten]] void TableRow::split_line(std::string_view line) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
  const std::uint64_t delimiters = 0x0101010101010101U * static_cast<unsigned char>(delimiter_);
  const char* const first = std::to_address(line.begin());
  // The cells of the row before are written over, which is quicker than adding to the vector.
  std::string_view* cell = cells_.data();
  std::string_view* room_end = cell + cells_.size();
  const char* start = first;
  const auto end_cell = [&](const char* end) {
    if (cell == room_end) [[unlikely]] {
      cell = &cells_.emplace_back();
      room_end = cell + 1;
    }
    *cell++ = {start, end};
    start = end + 1;
  };
  const char* at = first;
  const char* const last = first + line.size();
  for (std::uint64_t word = 0; last - at >= 8; at += 8) {
    std::memcpy(&word, at, sizeof word);
    word ^= delimiters;
    for (auto found = ~(((word & low_bits) + low_bits) | word | low_bits); found != 0;
         found &= found - 1)
      end_cell(at + static_cast<unsigned>(std::countr_zero(found)) / 8);
  }
  for (; at < last; ++at) {
    if (*at == delimiter_) end_cell(at);
  }
  end_cell(last);
  cells_.resize(cell - cells_.data());
}

void TableRow::parse_literally(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  size_ = std::min(line.size() + 1, text.size());
  has_quoted_cell_ = false;
  split_line(line);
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
