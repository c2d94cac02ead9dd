#include "corpus/formats/workbook.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "corpus/formats/table_header.h"
#include "corpus/formats/workbook_parts.h"
#include "corpus/logs/zip.h"
#include "support/io/whole_file.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_sheet_columns = 16'384;

struct SheetRow {
  std::size_t number = 0;
  std::vector<std::string> cells;
  std::vector<double> numbers;  // Unrounded, where a cell shows fewer digits than it has.
};

// Finds the header among a sheet's first rows, and makes records of the rest.
class SheetTable {
 public:
  SheetTable(const std::string& file, const RecordOptions& options, const TakeRecord& take)
      : file_(file), options_(options), take_(take) {}

  void add(SheetRow row) {
    constexpr std::size_t rows_to_find_a_header = 60;
    if (rows_) return deliver(row);
    first_rows_.push_back(std::move(row));
    if (first_rows_.size() == rows_to_find_a_header) flush();
  }

  void flush() {
    if (rows_ || first_rows_.empty()) return;
    std::size_t width = 0;
    for (const SheetRow& row : first_rows_) width = std::max(width, row.cells.size());
    std::vector<std::vector<std::string>> grid;
    for (const SheetRow& row : first_rows_) grid.emplace_back(row.cells).resize(width);
    const TableLayout layout = find_grid_layout(grid, options_);
    header_.emplace(layout, Place{file_, first_rows_[layout.header_offset].number}, options_);
    rows_.emplace(*header_, take_, false);
    for (SheetRow& row : std::span(first_rows_).subspan(layout.rows_offset)) deliver(row);
  }

 private:
  // Cells further right than any of the first rows have no name: they are notes in the margin.
  void deliver(SheetRow& row) {
    const std::size_t width = header_->layout.header.size();
    row.cells.resize(width);
    row.numbers.resize(width, NAN);
    rows_->add(std::vector<std::string_view>(row.cells.begin(), row.cells.end()),
               {file_, row.number}, row.numbers);
  }

  const std::string& file_;
  const RecordOptions& options_;
  const TakeRecord& take_;
  std::vector<SheetRow> first_rows_;
  std::optional<TableHeader> header_;
  std::optional<HeadedRows> rows_;
};

// From 0, for a place such as C7.
std::optional<std::size_t> column_in(std::string_view place) {
  std::size_t column = 0;
  for (const char letter :
       place.substr(0, std::min<std::size_t>(place.find_first_of("0123456789"), 4)))
    column = 26 * column + (letter & 0x1F);
  return column > 0 ? std::optional(column - 1) : std::nullopt;
}

class SheetReader {
 public:
  SheetReader(const WorkbookParts& parts, const std::string& file, const Limits& limits,
              SheetTable& table)
      : parts_(parts), file_(file), limits_(limits), table_(table) {}

  // A cell that is merged downwards shows its value beside each of its rows.
  void note_merge(const XmlTag& tag) {
    static const RE2 range(R"(([A-Z]+)(\d+):[A-Z]+(\d+))");
    std::string letters;
    std::size_t first = 0;
    std::size_t last = 0;
    if (tag.name == "mergeCell" &&
        RE2::FullMatch(std::string(tag["ref"]), range, &letters, &first, &last) && last > first)
      last_merged_row_[{first, column_in(letters).value_or(0)}] = last;
  }

  void open(const XmlTag& tag) {
    if (tag.name == "row") {
      is_row_of_totals_ = false;
      row_ = {index_in(tag["r"]).value_or(row_.number + 1)};
      next_column_ = row_bytes_ = 0;
    } else if (tag.name == "c") {
      cell_ = {.column = column_in(tag["r"]).value_or(next_column_),
               .type = std::string(tag["t"]),
               .style = index_in(tag["s"]).value_or(0)};
      next_column_ = cell_.column + 1;
      if (cell_.column >= most_sheet_columns) refuse("a cell lies outside the sheet");
    }
    cell_.is_phonetic = cell_.is_phonetic || tag.name == "rPh";
    cell_.has_formula = cell_.has_formula || tag.name == "f";
  }

  void close(std::string_view name, std::string_view text) {
    if (name == "v" || (name == "t" && !cell_.is_phonetic)) cell_.value += text;
    if (cell_.value.size() > limits_.case_bytes)
      throw case_too_large({file_, row_.number}, "a cell", limits_);
    if (name == "rPh") cell_.is_phonetic = false;
    if (name == "f" && text.starts_with("SUBTOTAL(")) is_row_of_totals_ = true;
    if (name == "c" && !is_row_of_totals_) end_cell();
    if (name != "row" || row_.cells.empty() || is_row_of_totals_) return;
    std::erase_if(merged_, [&](const auto& each) { return each.second.last_row < row_.number; });
    for (const auto& [column, cell] : merged_) put(column, cell.text, cell.number);
    table_.add(std::exchange(row_, {row_.number}));
  }

 private:
  struct StoredCell {
    std::size_t column = 0;
    std::string type;
    std::size_t style = 0;
    std::string value;
    bool has_formula = false;
    bool is_phonetic = false;
  };

  struct MergedCell {
    std::size_t last_row = 0;
    std::string text;
    double number = NAN;
  };

  static std::optional<std::size_t> index_in(std::string_view text) {
    const std::optional<double> number = parse_number(text);
    return number >= 0.0 && number < 1e15 ? std::optional(static_cast<std::size_t>(*number))
                                          : std::nullopt;
  }

  std::pair<std::string, double> shown() const {
    if (cell_.type == "b") return {cell_.value == "0" ? "FALSE" : "TRUE", NAN};
    if (cell_.type == "s") {
      const std::size_t at = index_in(cell_.value).value_or(SIZE_MAX);
      if (at >= parts_.strings.size()) refuse("a cell names a text that is not there");
      return {parts_.strings[at], NAN};
    }
    const std::optional<double> number =
        cell_.type.empty() || cell_.type == "n" ? parse_number(cell_.value) : std::nullopt;
    if (!number) return {cell_text(cell_.value), NAN};
    static const CellFormat general;
    const CellFormat& format =
        cell_.style < parts_.formats.size() ? parts_.formats[cell_.style] : general;
    return {format.shown(*number, parts_.days_count_from_1904), format.is_time() ? NAN : *number};
  }

  void end_cell() {
    const bool holds_a_place =
        cell_.value.empty() ? cell_.type != "str" : cell_.value == "0" && parts_.awaits_calculation;
    if (cell_.has_formula && holds_a_place) {
      throw Error(Place{file_, row_.number}, "a formula in this row has never been worked out",
                  {"open the workbook in a spreadsheet and save it",
                   "if it is a text that starts with =, store it as text"});
    }
    if (cell_.value.empty()) return;
    auto [text, number] = shown();
    if (trim(text).empty()) return;
    if (const auto merge = last_merged_row_.find({row_.number, cell_.column});
        merge != last_merged_row_.end())
      merged_[cell_.column] = {merge->second, text, number};
    put(cell_.column, std::move(text), number);
  }

  void put(std::size_t column, std::string text, double number) {
    // One stored text may be shown in any number of cells.
    row_bytes_ += text.size();
    bytes_ += text.size();
    if (row_bytes_ > limits_.case_bytes)
      throw case_too_large({file_, row_.number}, "the row", limits_);
    if (bytes_ > limits_.archive_bytes) throw archive_too_large(file_, "the sheet's text", limits_);
    row_.cells.resize(std::max(row_.cells.size(), column + 1));
    row_.numbers.resize(row_.cells.size(), NAN);
    row_.cells[column] = std::move(text);
    row_.numbers[column] = number;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(Place{file_, row_.number}, "the workbook is damaged: " + cause,
                {"open it in a spreadsheet and save it again"});
  }

  const WorkbookParts& parts_;
  const std::string& file_;
  const Limits& limits_;
  SheetTable& table_;
  SheetRow row_;
  StoredCell cell_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t>
      last_merged_row_;                       // By row and column.
  std::map<std::size_t, MergedCell> merged_;  // By column.
  bool is_row_of_totals_ = false;
  std::size_t next_column_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t bytes_ = 0;
};

const WorkbookParts::Sheet& chosen_sheet(const WorkbookParts& parts, const std::string& name,
                                         const std::string& file) {
  if (parts.sheets.empty()) {
    throw Error(Place{file}, "this is a zip archive, but no .xlsx workbook",
                {"unpack an archive first; save an .ods, .xlsb or Numbers file as .xlsx"});
  }
  std::vector<std::string> names;
  for (const WorkbookParts::Sheet& sheet : parts.sheets) {
    if (name.empty() ? !sheet.is_hidden : fold_case(trim(sheet.name)) == fold_case(trim(name)))
      return sheet;
    names.push_back(sheet.name);
  }
  throw Error(Place{file}, fmt::format("the workbook has no sheet \"{}\"", name),
              {"choose one with --sheet: " + join_some(names)});
}

}  // namespace

void read_workbook(std::string_view zip, const std::string& file, const RecordOptions& options,
                   const TakeRecord& take) {
  const WorkbookParts parts = read_workbook_parts(zip, file, options.limits);
  const WorkbookParts::Sheet& sheet = chosen_sheet(parts, options.table.sheet, file);
  std::size_t rows = 0;
  const TakeRecord counting = [&](const Record& record) {
    ++rows;
    take(record);
  };
  SheetTable table(file, options, counting);
  SheetReader reader(parts, file, options.limits, table);
  const auto read_sheet = [&](const auto& open, const auto& close) {
    read_zip(zip, file, options.limits, [&](const ZipEntry& entry) {
      if (entry.name == sheet.part) read_xml(*entry.bytes, file, options.limits, {open, close});
    });
  };
  try {
    // Merges are listed after the cells.
    read_sheet([&](const XmlTag& tag) { reader.note_merge(tag); },
               [](std::string_view, std::string_view) {});
    read_sheet([&](const XmlTag& tag) { reader.open(tag); },
               [&](std::string_view name, std::string_view text) { reader.close(name, text); });
    table.flush();
    if (rows == 0) throw Error(Place{file}, "the sheet has no rows below a header");
  } catch (const Error& fault) {
    if (parts.sheets.size() == 1 || !options.table.sheet.empty()) throw;
    std::vector<std::string> hints = fault.hints();
    hints.push_back(
        fmt::format("this is of the sheet \"{}\"; --sheet chooses another", sheet.name));
    throw Error(fault.what(), std::move(hints));
  }
  if (options.table.sheet.empty() &&
      std::ranges::count(parts.sheets, false, &WorkbookParts::Sheet::is_hidden) > 1)
    options.notify(fmt::format("{}: only the sheet \"{}\" is read; --sheet chooses another", file,
                               sheet.name));
}

}  // namespace assay
