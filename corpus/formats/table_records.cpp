#include "corpus/formats/table_records.h"

#include <algorithm>

#include "corpus/formats/table_header.h"
#include "corpus/formats/table_row.h"
#include "support/text/text.h"

namespace assay {
namespace {

class TableRecordReader {
 public:
  TableRecordReader(const Piece& piece, const TableHeader& header, const Limits& limits)
      : piece_(piece),
        text_(piece.text),
        header_(header),
        layout_(header.layout),
        limits_(limits),
        row_(layout_.delimiter),
        literal_row_(layout_.delimiter),
        rows_(header, piece.take, piece.is_first) {}

  void read() {
    while (!text_.peek().empty()) {
      const TableRow* row = next_row();
      if (row == nullptr) return;
      text_.check_row_size(row->size() - 1);
      rows_.add(row->cells(), text_.place());
      if (row->has_quoted_cell()) {
        text_.skip(row->size());
      } else {
        text_.skip(row->size(), 1);
      }
    }
  }

 private:
  // Null if the row goes on in the next piece.
  const TableRow* next_row() {
    const bool tabs = layout_.delimiter == '\t';
    std::string_view ahead = text_.peek();
    TableRow::Status status{};
    while ((status = row_.parse(ahead, text_.ended() && piece_.is_last)) ==
           TableRow::Status::needs_more) {
      const bool runs_away = ahead.size() > limits_.case_bytes;
      if (runs_away && ahead.find('\n') != ahead.npos) break;
      if (text_.ended()) return nullptr;
      ahead = text_.peek_further(ahead);
    }
    const bool whole = status == TableRow::Status::whole;
    if (whole && !(tabs && has_stray_quotes(ahead))) return &row_;
    literal_row_.parse_literally(ahead);
    if (tabs && header_.fits(literal_row_.cells()) && !continues_in_quotes(status, ahead)) {
      return &literal_row_;
    }
    if (whole) return &row_;
    if (status == TableRow::Status::needs_more) {
      throw case_too_large(text_.place(), "a quote is never closed, or the row", limits_);
    }
    throw Error(text_.place(), "a quote opens in this row and is never closed",
                {"close it, and write a quote inside a quoted cell twice (\"\")"});
  }

  // Whether a quote that is still open at the limit starts a long cell rather than being stray.
  bool continues_in_quotes(TableRow::Status status, std::string_view ahead) const {
    return status == TableRow::Status::needs_more &&
           !lines_are_rows(ahead.substr(0, ahead.rfind('\n')));
  }

  // Many TSV writers never quote, so two unrelated quotes can seem to enclose cells or whole rows.
  bool has_stray_quotes(std::string_view ahead) const {
    if (!row_.has_quoted_cell()) return false;
    if (!header_.fits(row_.cells())) return true;
    const std::string_view row = ahead.substr(0, row_.size() - 1);
    return row.find('\n') != row.npos && row.find("\"\"") == row.npos && lines_are_rows(row);
  }

  bool lines_are_rows(std::string_view text) const {
    return std::ranges::all_of(split(text, '\n'), [&](std::string_view line) {
      const std::size_t width = std::ranges::count(line, '\t') + 1;
      return trim(line).empty() ||
             (width == layout_.header.size() && !line.starts_with('\t') && !line.ends_with('\t'));
    });
  }

  const Piece& piece_;
  TextCursor& text_;
  const TableHeader& header_;
  const TableLayout& layout_;
  const Limits& limits_;
  TableRow row_;
  TableRow literal_row_;
  HeadedRows rows_;
};

}  // namespace

ReadPiece table_reader(TextCursor& text, const RecordOptions& options) {
  const TableLayout layout = find_table_layout(layout_sample(text), options);
  text.skip(layout.header_offset);
  TableHeader header(layout, text.place(), options);
  text.skip(layout.rows_offset - layout.header_offset);
  return [header = std::move(header), &options](const Piece& piece) {
    TableRecordReader(piece, header, options.limits).read();
  };
}

}  // namespace assay
