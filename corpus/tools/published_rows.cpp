#include "corpus/tools/published_rows.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "corpus/formats/case_values.h"
#include "corpus/formats/label_cells.h"
#include "corpus/formats/table_row.h"
#include "support/io/gzip.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {
namespace {

class RowMapper {
 public:
  RowMapper(const PublicColumns& columns, CorpusBuilder& builder)
      : columns_(columns), builder_(builder) {}

  void add(std::span<const Field> row, Split split, const Place& place) {
    const auto field = [&](const std::string& name) { return field_named(row, name, place); };
    const auto text = [&](const std::string& name) {
      return name.empty() ? "" : std::string(trim(scalar_in(field(name), place)));
    };
    if (!columns_.label_separator.empty() &&
        field(columns_.label).value.find(columns_.label_separator) != std::string_view::npos) {
      ++left_out_;
      return;
    }
    Case item{.id = text(columns_.id),
              .text = std::string(scalar_in(field(columns_.text), place)),
              .label = label_name(label_in(field(columns_.label), place), place),
              .group = text(columns_.group),
              .split = columns_.split.empty() ? split : split_in(field(columns_.split), place)};
    for (const std::string& name : columns_.slices) {
      if (std::string value = text(name); !value.empty()) item.slices[name] = std::move(value);
    }
    builder_.add(std::move(item), place);
  }

  void add_cells(std::span<const std::string_view> cells, Split split, const Place& place) {
    if (cells.size() != columns_.names.size()) {
      throw Error(place, fmt::format("this row has {}, but the manifest names {}",
                                     counted(cells.size(), "cell"), join(columns_.names, ", ")));
    }
    std::vector<Field> row;
    row.reserve(cells.size());
    for (const std::string& name : columns_.names) {
      row.push_back({name, Field::Type::text, cells[row.size()]});
    }
    add(row, split, place);
  }

  std::size_t left_out() const { return left_out_; }

 private:
  static Field field_named(std::span<const Field> row, const std::string& name,
                           const Place& place) {
    const auto found = std::ranges::find(row, name, &Field::name);
    if (found != row.end()) return *found;
    std::vector<std::string> names;
    for (const Field& field : row) names.emplace_back(field.name);
    throw Error(
        place, fmt::format("there is no column \"{}\"", name),
        {"columns: " + join_some(names), "name the right one under \"columns\" in the manifest"});
  }

  std::string label_name(const std::string& label, const Place& place) const {
    if (columns_.label_names.empty()) return label;
    const std::string_view digits = trim(label);
    std::size_t number = 0;
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (fault != std::errc{} || end != digits.data() + digits.size() ||
        number >= columns_.label_names.size()) {
      throw Error(place,
                  fmt::format("the manifest names the labels 0 to {}, but this one is \"{}\"",
                              columns_.label_names.size() - 1, utf8_prefix(label, 60)));
    }
    return columns_.label_names[number];
  }

  const PublicColumns& columns_;
  CorpusBuilder& builder_;
  std::size_t left_out_ = 0;
};

void add_lines(std::string_view text, Place place, Split split, bool quoted, RowMapper& mapper) {
  TableRow row('\t');
  for (place.line = 1; !text.empty(); text.remove_prefix(row.size())) {
    if (!quoted || row.parse(text, true) != TableRow::Status::whole) row.parse_literally(text);
    const std::string_view lines = text.substr(0, row.size());
    if (!trim(lines).empty()) mapper.add_cells(row.cells(), split, place);
    place.line += std::ranges::count(lines, '\n');
  }
}

void add_lists(const Json& lists, const Place& place, const PublicFile& file, RowMapper& mapper) {
  for (const auto& [key, split] : file.lists) {
    const Json& rows = member_of(lists, key.c_str());
    if (!rows.is_array() || !std::ranges::all_of(rows, &Json::is_array)) {
      throw Error(place, fmt::format("there is no list of lists under \"{}\"", key));
    }
    for (const Json& row : rows) {
      std::vector<std::string> cells;
      for (const Json& cell : row) {
        cells.push_back(cell.is_string() ? cell.get<std::string>() : dump_json(cell));
      }
      mapper.add_cells(std::vector<std::string_view>(cells.begin(), cells.end()), split, place);
    }
  }
}

}  // namespace

std::size_t add_published_rows(std::string_view content, const std::string& origin,
                               const PublicFile& file, const PublicColumns& columns,
                               const ReadOptions& options, CorpusBuilder& builder) {
  RowMapper mapper(columns, builder);
  auto bytes = unpack_gzip(memory_bytes(content), origin, options.limits);
  if (!file.lists.empty()) {
    const Json lists =
        parse_json(decode_all(std::move(bytes), origin, TextKind::data, options.limits),
                   {origin, 1}, options.limits);
    add_lists(lists, {origin}, file, mapper);
  } else if (!columns.names.empty()) {
    add_lines(decode_all(std::move(bytes), origin, TextKind::data, options.limits), {origin},
              file.split, columns.quoted, mapper);
  } else {
    read_records(
        std::move(bytes), origin,
        {{column_key(columns.text), column_key(columns.label)}, options.limits, options.notify},
        [&](const Record& row) { mapper.add(row.fields, file.split, {origin, row.line}); });
  }
  return mapper.left_out();
}

}  // namespace assay
