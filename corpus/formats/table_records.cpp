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

class TableRecordReader {
 public:
  TableRecordReader(TextCursor& text, const RecordOptions& options, TableLayout layout)
      : text_(text),
        options_(options),
        layout_(std::move(layout)),
        row_(layout_.delimiter),
        literal_row_(layout_.delimiter) {}

  void read(const TakeRecord& take) {
    read_header();
    for (bool first = true; !text_.peek().empty(); first = false) {
      const TableRow& row = next_row();
      text_.check_row_size(row.size() - 1);
      const auto cells = row.cells();
      if (repeats_header(cells)) {
        options_.notify(to_string(text_.place()) + ": passed over a repeat of the header");
      } else if (!std::ranges::all_of(cells, is_blank) && !(first && is_rule(cells))) {
        if (!fits(cells)) refuse_width(cells.size());
        if (fill_fields(cells)) take({text_.place().line, restorer_.restored(fields_)});
      }
      if (row.has_quoted_cell()) {
        text_.skip(row.size());
      } else {
        text_.skip(row.size(), 1);
      }
    }
  }

 private:
  void read_header() {
    text_.skip(layout_.header_offset);
    if (!layout_.titles.empty()) {
      options_.notify(fmt::format("{}: took this line as the header, passing over {} (\"{}\")",
                                  to_string(text_.place()), counted(layout_.titles.size(), "line"),
                                  utf8_prefix(layout_.titles.front(), 60)));
    }
    const auto& header = layout_.header;
    while (first_column_ < header.size() && is_unnamed(header[first_column_])) ++first_column_;
    for (std::size_t column = first_column_; column < header.size(); ++column) {
      if (!is_blank(header[column])) least_width_ = column + 1;
      names_.push_back(is_unnamed(header[column]) ? fmt::format("column {}", column + 1)
                                                  : std::string(trim(header[column])));
    }
    rename_repeated_columns();
    for (const std::string& name : names_) fields_.push_back({.name = name});
    restorer_ = RowRestorer(names_);
    spaced_ = header.size() > 1 && header[1].starts_with(' ') && !header[0].ends_with(' ') &&
              !header[0].starts_with(' ');
    text_.skip(layout_.rows_offset - layout_.header_offset);
  }

  void rename_repeated_columns() {
    std::map<std::string, std::size_t> uses;
    for (std::string& name : names_) {
      const std::string key = column_key(name);
      const std::size_t use = ++uses[key];
      if (use == 1) continue;
      if (std::ranges::count(options_.known_columns, key) > 0) {
        throw Error(text_.place(), fmt::format("two columns are called \"{}\"", name),
                    {"columns: " + join_some(layout_.header), "rename or remove one"});
      }
      options_.notify(fmt::format(R"~({0}: another column is called "{1}"; read as "{1} ({2})")~",
                                  to_string(text_.place()), name, use));
      name += fmt::format(" ({})", use);
    }
  }

  const TableRow& next_row() {
    const bool tabs = layout_.delimiter == '\t';
    std::string_view ahead = text_.peek();
    TableRow::Status status{};
    while ((status = row_.parse(ahead, text_.ended())) == TableRow::Status::needs_more) {
      const bool runs_away = ahead.size() > options_.limits.case_bytes;
      if (runs_away && ahead.find('\n') != ahead.npos) break;
      ahead = text_.peek_further(ahead);
    }
    const bool whole = status == TableRow::Status::whole;
    if (whole && !(tabs && has_stray_quotes(ahead))) return row_;
    literal_row_.parse_literally(ahead);
    if (tabs && fits(literal_row_.cells()) && !continues_in_quotes(status, ahead)) {
      return literal_row_;
    }
    if (whole) return row_;
    if (status == TableRow::Status::needs_more) {
      throw case_too_large(text_.place(), "a quote is never closed, or the row", options_.limits);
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
    options_.notify(to_string(text_.place()) +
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
    return width >= least_width_ && std::ranges::all_of(cells.subspan(width), is_blank);
  }

  // As joining files with `cat` leaves it.
  bool repeats_header(std::span<const std::string_view> cells) const {
    return std::ranges::equal(cells, layout_.header, {}, [](std::string_view cell) {
      return cell.substr(cell.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    });
  }

  // False if the row has nothing but its index.
  bool fill_fields(std::span<const std::string_view> cells) {
    bool filled = false;
    for (std::size_t column = first_column_; Field& field : fields_) {
      field.value = column < cells.size() ? cells[column] : std::string_view{};
      if (spaced_ && column > 0 && field.value.starts_with(' ')) field.value.remove_prefix(1);
      field.type = field.value.empty() ? Field::Type::null : Field::Type::text;
      filled = filled || !is_blank(field.value);
      ++column;
    }
    return filled;
  }

  [[noreturn]] void refuse_width(std::size_t width) const {
    const std::string delimiter =
        layout_.delimiter == '\t' ? "a tab" : fmt::format("\"{}\"", layout_.delimiter);
    throw Error(text_.place(),
                fmt::format("this row has {}, but the header has {}", counted(width, "cell"),
                            layout_.header.size()),
                {"columns: " + join_some(names_),
                 fmt::format("put quotes around a cell that holds {} or a line break", delimiter)});
  }

  TextCursor& text_;
  const RecordOptions& options_;
  TableLayout layout_;
  TableRow row_;
  TableRow literal_row_;
  std::size_t first_column_ = 0;  // Unnamed columns before it are an index or a margin.
  std::size_t least_width_ = 0;   // Up to the last named column.
  bool spaced_ = false;           // Typed by hand, with a space after each delimiter.
  std::vector<std::string> names_;
  std::vector<Field> fields_;
  RowRestorer restorer_;
};

}  // namespace

void read_table_records(TextCursor& text, const RecordOptions& options, const TakeRecord& take) {
  // Whole lines only, however many empty ones come first and however wide the header is.
  std::string_view sample = text.peek(layout_sample_bytes);
  while (!text.ended() && sample.find('\n', sample.find_first_not_of(",;| \t\n")) == sample.npos) {
    sample = text.peek_further(sample);
  }
  if (!text.ended()) sample = sample.substr(0, sample.rfind('\n') + 1);
  TableRecordReader(text, options, find_table_layout(sample, options.known_columns)).read(take);
}

}  // namespace assay
