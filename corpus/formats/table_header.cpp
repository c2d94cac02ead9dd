#include "corpus/formats/table_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "support/text/text.h"

namespace assay {
namespace {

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

void rename_repeated_columns(TableHeader& header, const Place& place,
                             const RecordOptions& options) {
  std::map<std::string, std::size_t> uses;
  for (std::string& name : header.names) {
    const std::string key = column_key(name);
    const std::size_t use = ++uses[key];
    if (use == 1) continue;
    if (std::ranges::count(options.known_columns, key) > 0) {
      throw Error(place, fmt::format("two columns are called \"{}\"", name),
                  {"columns: " + join_some(header.layout.header), "rename or remove one",
                   header.layout.header.size() == 2 ? no_header_hint : ""});
    }
    options.notify(fmt::format(R"~({0}: another column is called "{1}"; read as "{1} ({2})")~",
                               to_string(place), name, use));
    name += fmt::format(" ({})", use);
  }
}

// pandas calls columns 0, 1, 2 when they have no names. Any other numbers are a row of data.
bool is_row_of_numbers(std::span<const std::string> names) {
  return names.size() > 1 &&
         std::ranges::all_of(names,
                             [](const auto& name) { return parse_number(name).has_value(); }) &&
         !(names[0] == "0" && names[1] == "1");
}

}  // namespace

TableHeader::TableHeader(TableLayout found, const Place& place, const RecordOptions& options)
    : layout(std::move(found)) {
  const std::vector<std::string>& cells = layout.header;
  while (first_column < cells.size() && is_unnamed(cells[first_column])) ++first_column;
  for (std::size_t column = first_column; column < cells.size(); ++column) {
    if (!is_blank(cells[column])) least_width = column + 1;
    names.push_back(is_unnamed(cells[column]) ? fmt::format("column {}", column + 1)
                                              : std::string(trim(cells[column])));
  }
  if (layout.has_header && is_row_of_numbers(names)) {
    throw Error(place, "the first row holds numbers, not the names of columns", {no_header_hint});
  }
  rename_repeated_columns(*this, place, options);
  may_be_blank = options.blanks_are_sets && names.size() == 2;
  spaced = cells.size() > 1 && cells[1].starts_with(' ') && !cells[0].ends_with(' ') &&
           !cells[0].starts_with(' ');
}

bool TableHeader::fits(std::span<const std::string_view> cells) const {
  const std::size_t width = std::min(cells.size(), layout.header.size());
  return width >= least_width && std::ranges::all_of(cells.subspan(width), is_blank);
}

HeadedRows::HeadedRows(const TableHeader& header, const TakeRecord& take, bool at_start)
    : header_(header), take_(take), at_start_(at_start), restorer_(header.names) {
  for (const std::string& name : header.names) fields_.push_back({.name = name});
}

void HeadedRows::add(std::span<const std::string_view> cells, const Place& place,
                     std::span<const double> numbers) {
  const bool is_first = std::exchange(at_start_, false);
  const bool is_empty = std::ranges::all_of(cells, is_blank);
  if (is_empty && header_.may_be_blank && header_.first_column == 0 && cells.size() > 1) {
    throw Error(place, "this row is empty, or is a case with no label and no answer",
                {"if it is a case, add an id column", "if not, delete the row"});
  }
  if (repeats_header(cells) || is_empty || (is_first && is_rule(cells))) return;
  if (!header_.fits(cells)) refuse_width(cells.size(), place);
  if (!fill_fields(cells) && !header_.may_be_blank) return;
  for (std::size_t at = header_.first_column; at < numbers.size(); ++at)
    fields_[at - header_.first_column].number = numbers[at];
  take_({place.line, restorer_.restored(fields_), true, header_.layout.delimiter});
}

// As joining files with `cat` leaves it.
bool HeadedRows::repeats_header(std::span<const std::string_view> cells) const {
  return header_.layout.has_header &&
         std::ranges::equal(cells, header_.layout.header, {}, [](std::string_view cell) {
           return cell.substr(cell.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
         });
}

// False if the row has nothing but its index.
bool HeadedRows::fill_fields(std::span<const std::string_view> cells) {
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

void HeadedRows::refuse_width(std::size_t width, const Place& place) const {
  const std::string delimiter =
      header_.layout.delimiter == '\t' ? "a tab" : fmt::format("\"{}\"", header_.layout.delimiter);
  throw Error(
      place,
      fmt::format("this row has {}, but {} {}", counted(width, "cell"),
                  header_.layout.has_header ? "the header has" : "most have",
                  header_.layout.header.size()),
      {"columns: " + join_some(header_.names),
       fmt::format("put quotes around a cell that holds {} or a line break", delimiter),
       header_.layout.has_known_column || !header_.layout.has_header ? "" : no_header_hint});
}

}  // namespace assay
