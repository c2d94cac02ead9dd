#include "corpus/formats/table_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "corpus/formats/table_layout.h"
#include "corpus/formats/table_restore.h"
#include "corpus/formats/table_row.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t layout_sample_bytes = mebibyte / 4;

bool is_blank(std::string_view cell) { return trim(cell).empty(); }

bool is_unnamed(std::string_view name) {
  return is_blank(name) || column_key(name).starts_with("unnamed:_");
}

// The "|---|---|" below the header of a Markdown table.
bool is_rule(std::span<const std::string_view> cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) {
    return is_blank(cell) ||
           (cell.find("--") != cell.npos && cell.find_first_not_of("-: ") == cell.npos);
  });
}

struct TableHeader {
  TableLayout layout;
  std::size_t first_column = 0;  // Unnamed columns before it are an index or a margin.
  std::size_t least_width = 0;   // Up to the last named column.
  bool spaced = false;           // Typed by hand, with a space after each delimiter.
  std::vector<std::string> names;
};

void rename_repeated_columns(TableHeader& header, const Place& place,
                             const RecordOptions& options) {
  std::map<std::string, std::size_t> uses;
  for (std::string& name : header.names) {
    const std::string key = column_key(name);
    const std::size_t use = ++uses[key];
    if (use == 1) continue;
    if (std::ranges::count(options.known_columns, key) > 0) {
      throw Error(place, fmt::format("two columns are called \"{}\"", name),
                  {"columns: " + join_some(header.layout.header), "rename or remove one"});
    }
    options.notify(fmt::format(R"~({0}: another column is called "{1}"; read as "{1} ({2})")~",
                               to_string(place), name, use));
    name += fmt::format(" ({})", use);
  }
}

TableHeader read_header(TextCursor& text, const TableLayout& layout, const RecordOptions& options) {
  text.skip(layout.header_offset);
  if (!layout.titles.empty()) {
    options.notify(fmt::format("{}: took this line as the header, passing over {} (\"{}\")",
                               to_string(text.place()), counted(layout.titles.size(), "line"),
                               utf8_prefix(layout.titles.front(), 60)));
  }
  TableHeader header{layout};
  const std::vector<std::string>& cells = layout.header;
  while (header.first_column < cells.size() && is_unnamed(cells[header.first_column]))
    ++header.first_column;
  for (std::size_t column = header.first_column; column < cells.size(); ++column) {
    if (!is_blank(cells[column])) header.least_width = column + 1;
    header.names.push_back(is_unnamed(cells[column]) ? fmt::format("column {}", column + 1)
                                                     : std::string(trim(cells[column])));
  }
  rename_repeated_columns(header, text.place(), options);
  header.spaced = cells.size() > 1 && cells[1].starts_with(' ') && !cells[0].ends_with(' ') &&
                  !cells[0].starts_with(' ');
  text.skip(layout.rows_offset - layout.header_offset);
  return header;
}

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
        restorer_(header.names) {
    for (const std::string& name : header.names) fields_.push_back({.name = name});
  }

  void read() {
    for (bool first = piece_.is_first; !text_.peek().empty(); first = false) {
      const TableRow* row = next_row();
      if (row == nullptr) return;
      text_.check_row_size(row->size() - 1);
      const auto cells = row->cells();
      if (repeats_header(cells)) {
        piece_.notify(to_string(text_.place()) + ": passed over a repeat of the header");
      } else if (!std::ranges::all_of(cells, is_blank) && !(first && is_rule(cells))) {
        if (!fits(cells)) refuse_width(cells.size());
        if (fill_fields(cells))
          piece_.take({text_.place().line, restorer_.restored(fields_), true});
      }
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
    if (tabs && fits(literal_row_.cells()) && !continues_in_quotes(status, ahead)) {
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
    if (!fits(row_.cells())) return true;
    const std::string_view row = ahead.substr(0, row_.size() - 1);
    if (row.find('\n') == row.npos || row.find("\"\"") != row.npos || !lines_are_rows(row)) {
      return false;
    }
    piece_.notify(to_string(text_.place()) +
                  ": took a quote as text, since each line that it would enclose is a whole row");
    return true;
  }

  bool lines_are_rows(std::string_view text) const {
    return std::ranges::all_of(split(text, '\n'), [&](std::string_view line) {
      const std::size_t width = std::ranges::count(line, '\t') + 1;
      return is_blank(line) ||
             (width == layout_.header.size() && !line.starts_with('\t') && !line.ends_with('\t'));
    });
  }

  bool fits(std::span<const std::string_view> cells) const {
    const std::size_t width = std::min(cells.size(), layout_.header.size());
    return width >= header_.least_width && std::ranges::all_of(cells.subspan(width), is_blank);
  }

  // As joining files with `cat` leaves it.
  bool repeats_header(std::span<const std::string_view> cells) const {
    return std::ranges::equal(cells, layout_.header, {}, [](std::string_view cell) {
      return cell.substr(cell.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    });
  }

  // False if the row has nothing but its index.
  bool fill_fields(std::span<const std::string_view> cells) {
    cells = cells.subspan(std::min(header_.first_column, cells.size()));
    const std::span<Field> fields = fields_;
    const std::size_t given = std::min(cells.size(), fields.size());
    for (std::size_t at = 0; at < given; ++at) {
      fields[at].value = cells[at];
      fields[at].type = cells[at].empty() ? Field::Type::null : Field::Type::text;
    }
    for (Field& field : fields.subspan(given)) field = {.name = field.name};
    for (std::size_t at = header_.first_column > 0 ? 0 : 1; header_.spaced && at < given; ++at) {
      if (fields[at].value.starts_with(' ')) fields[at].value.remove_prefix(1);
      if (fields[at].value.empty()) fields[at].type = Field::Type::null;
    }
    return !std::ranges::all_of(fields_, is_blank, &Field::value);
  }

  [[noreturn]] void refuse_width(std::size_t width) const {
    const std::string delimiter =
        layout_.delimiter == '\t' ? "a tab" : fmt::format("\"{}\"", layout_.delimiter);
    throw Error(text_.place(),
                fmt::format("this row has {}, but the header has {}", counted(width, "cell"),
                            layout_.header.size()),
                {"columns: " + join_some(header_.names),
                 fmt::format("put quotes around a cell that holds {} or a line break", delimiter)});
  }

  const Piece& piece_;
  TextCursor& text_;
  const TableHeader& header_;
  const TableLayout& layout_;
  const Limits& limits_;
  TableRow row_;
  TableRow literal_row_;
  RowRestorer restorer_;
  std::vector<Field> fields_;
};

}  // namespace

ReadPiece table_reader(TextCursor& text, const RecordOptions& options) {
  // Whole lines only, however many empty ones come first and however wide the header is.
  std::string_view sample = text.peek(layout_sample_bytes);
  while (!text.ended() && sample.find('\n', sample.find_first_not_of(",;| \t\n")) == sample.npos) {
    sample = text.peek_further(sample);
  }
  if (!text.ended()) sample = sample.substr(0, sample.rfind('\n') + 1);
  return
      [header = read_header(text, find_table_layout(sample, options.known_columns), options),
       &options](const Piece& piece) { TableRecordReader(piece, header, options.limits).read(); };
}

}  // namespace assay
