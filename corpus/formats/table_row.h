#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Splits one row of a CSV or TSV table into cells, reusing its memory from row to row.
class TableRow {
 public:
  enum class Status { whole, needs_more, unclosed_quote };

  explicit TableRow(char delimiter) : delimiter_(delimiter) {}

  // Reads the row that `text` starts with; `last` says that nothing follows `text`. A quote that
  // does not span a whole cell is an ordinary character.
  Status parse(std::string_view text, bool last);

  // Reads the first line of `text` with no regard to quotes.
  void parse_literally(std::string_view text);

  // Valid while the text is, until the next parse.
  std::span<const std::string_view> cells() const { return cells_; }

  // In bytes, with the line end.
  std::size_t size() const { return size_; }
  bool has_quoted_cell() const { return has_quoted_cell_; }

 private:
  struct Quoted {
    std::size_t close = 0;  // npos if the text ends first.
    std::size_t end = 0;    // Of the cell; npos if more than spaces follows the closing quote.
    bool has_escapes = false;
    char escape = '"';
  };
  struct EscapedCell {
    std::size_t index;
    char escape;
  };

  Quoted find_close(std::string_view text, std::size_t open, char escape) const;
  void split_line(std::string_view line);
  void unescape_cells();

  char delimiter_;
  std::size_t size_ = 0;
  bool has_quoted_cell_ = false;
  std::vector<std::string_view> cells_;
  std::vector<EscapedCell> escaped_;
  std::string unescaped_;
};

}  // namespace assay
