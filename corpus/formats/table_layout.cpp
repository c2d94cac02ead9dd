#include "corpus/formats/table_layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "corpus/formats/records.h"
#include "corpus/formats/table_row.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t sample_rows = 60;
constexpr std::size_t longest_name = 200;

struct SampleRow {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::vector<std::string> cells;
  std::size_t filled = 0;
  std::size_t known = 0;
};

struct Reading {
  TableLayout layout;
  std::tuple<std::size_t, std::size_t, std::size_t> merit;  // Known names, agreeing rows, width.
};

std::vector<SampleRow> split_sample(std::string_view sample, std::size_t offset, char delimiter,
                                    std::span<const std::string> known_columns) {
  std::vector<SampleRow> rows;
  for (TableRow row(delimiter); offset < sample.size() && rows.size() < sample_rows;
       offset += row.size()) {
    const std::string_view rest = sample.substr(offset);
    if (row.parse(rest, true) != TableRow::Status::whole) row.parse_literally(rest);
    std::size_t filled = 0;
    std::set<std::string> known;
    for (const std::string_view cell : row.cells()) {
      if (!trim(cell).empty()) ++filled;
      if (cell.empty() || cell.size() > longest_name) continue;
      if (std::string key = column_key(cell); std::ranges::count(known_columns, key) > 0) {
        known.insert(std::move(key));
      }
    }
    if (filled == 0) continue;
    rows.push_back(
        {offset, row.size(), {row.cells().begin(), row.cells().end()}, filled, known.size()});
  }
  return rows;
}

std::size_t usual_width(std::span<const SampleRow> rows) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = rows.front().cells.size();
  for (const SampleRow& row : rows) {
    if (++counts[row.cells.size()] > counts[usual]) usual = row.cells.size();
  }
  return usual;
}

// A row of data may hold a word like "text" too, so one known name does not make a header, and a
// later row displaces a likely header only by being wider.
std::size_t find_header(std::span<const SampleRow> rows) {
  const auto named = std::ranges::find_if(rows, [](const auto& row) { return row.known >= 2; });
  const std::size_t width = usual_width(rows);
  const auto is_header = [&](const SampleRow& row) {
    if (named != rows.end()) return row.known > 0 && row.filled >= named->filled;
    return row.filled >= 2 && (row.known > 0 || row.cells.size() == width);
  };
  const auto header = std::ranges::find_if(rows, is_header);
  return header == rows.end() || (named == rows.end() && width == 1 && rows.front().known > 0)
             ? 0
             : header - rows.begin();
}

Reading read_with(std::string_view sample, std::size_t offset, char delimiter,
                  std::span<const std::string> known_columns) {
  const std::vector<SampleRow> rows = split_sample(sample, offset, delimiter, known_columns);
  Reading reading{.layout = {.delimiter = delimiter, .rows_offset = sample.size()}};
  if (rows.empty()) return reading;
  const std::size_t index = find_header(rows);
  const SampleRow& header = rows[index];
  reading.layout = {delimiter, header.cells, header.offset, header.offset + header.size};
  for (const SampleRow& title : std::span(rows).first(index)) {
    reading.layout.titles.push_back(squeeze_space(sample.substr(title.offset, title.size)));
  }
  const std::size_t width = header.cells.size();
  const auto agrees = [&](const SampleRow& row) { return width > 1 && row.cells.size() == width; };
  reading.merit = {width > 1 ? header.known : 0,
                   std::ranges::count_if(std::span(rows).subspan(index), agrees), width};
  return reading;
}

}  // namespace

TableLayout find_table_layout(std::string_view sample, std::span<const std::string> known_columns) {
  // Excel's "sep=;", which it may itself put in quotes.
  const std::string_view first_line = sample.substr(0, sample.find('\n'));
  const std::string_view hint = first_line.substr(first_line.starts_with('"') ? 1 : 0);
  if (hint.size() > 4 && ascii_lower(hint.substr(0, 4)) == "sep=") {
    return read_with(sample, first_line.size(), hint[4], known_columns).layout;
  }
  Reading best = read_with(sample, 0, ',', known_columns);
  for (const char delimiter : {'\t', ';', '|'}) {
    if (sample.find(delimiter) == sample.npos) continue;
    Reading reading = read_with(sample, 0, delimiter, known_columns);
    if (reading.merit > best.merit) best = std::move(reading);
  }
  return best.layout;
}

}  // namespace assay
