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

void add_sample_row(SampleRow row, const RecordOptions& options, std::vector<SampleRow>& rows) {
  std::set<std::string> known;
  for (const std::string& cell : row.cells) {
    if (!trim(cell).empty()) ++row.filled;
    if (cell.empty() || cell.size() > longest_name) continue;
    if (std::string key = column_key(cell); std::ranges::count(options.known_columns, key) > 0)
      known.insert(std::move(key));
  }
  row.known = options.table.no_header ? 0 : known.size();
  if (row.filled > 0) rows.push_back(std::move(row));
}

std::vector<SampleRow> split_sample(std::string_view sample, std::size_t offset, char delimiter,
                                    const RecordOptions& options) {
  std::vector<SampleRow> rows;
  for (TableRow row(delimiter); offset < sample.size() && rows.size() < sample_rows;
       offset += row.size()) {
    const std::string_view rest = sample.substr(offset);
    if (row.parse(rest, true) != TableRow::Status::whole) row.parse_literally(rest);
    add_sample_row({offset, row.size(), {row.cells().begin(), row.cells().end()}}, options, rows);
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

Reading reading_of(std::span<const SampleRow> rows, const RecordOptions& options) {
  Reading reading;
  if (rows.empty()) return reading;
  TableLayout& layout = reading.layout;
  layout.has_header = !options.table.no_header;
  if (layout.has_header) {
    rows = rows.subspan(find_header(rows));
    layout.header = rows.front().cells;
  }
  while (!layout.has_header && layout.header.size() < usual_width(rows))
    layout.header.push_back(std::to_string(layout.header.size() + 1));
  layout.header_offset = rows.front().offset;
  layout.rows_offset = layout.header_offset + (layout.has_header ? rows.front().size : 0);
  layout.has_known_column = rows.front().known > 0;
  const std::size_t width = layout.header.size();
  const std::size_t agreeing = std::ranges::count_if(
      rows, [&](const SampleRow& row) { return width > 1 && row.cells.size() == width; });
  layout.is_regular = 10 * agreeing >= 9 * rows.size();
  reading.merit = {width > 1 ? rows.front().known : 0, agreeing, layout.has_header ? width : 0};
  return reading;
}

Reading read_with(std::string_view sample, std::size_t offset, char delimiter,
                  const RecordOptions& options) {
  Reading reading = reading_of(split_sample(sample, offset, delimiter, options), options);
  reading.layout.delimiter = delimiter;
  if (reading.layout.header.empty()) reading.layout.rows_offset = sample.size();
  return reading;
}

}  // namespace

TableLayout find_table_layout(std::string_view sample, const RecordOptions& options) {
  // Excel's "sep=;", which it may itself put in quotes.
  const std::string_view first_line = sample.substr(0, sample.find('\n'));
  const std::string_view hint = first_line.substr(first_line.starts_with('"') ? 1 : 0);
  if (hint.size() > 4 && ascii_lower(hint.substr(0, 4)) == "sep=") {
    return read_with(sample, first_line.size(), hint[4], options).layout;
  }
  Reading best = read_with(sample, 0, ',', options);
  for (const char delimiter : {'\t', ';', '|'}) {
    if (sample.find(delimiter) == sample.npos) continue;
    Reading reading = read_with(sample, 0, delimiter, options);
    // With no names to go by, commas are the likelier to be part of the text.
    const bool wins_a_tie =
        options.table.no_header && best.layout.delimiter == ',' && reading.layout.is_regular;
    if (reading.merit > best.merit || (wins_a_tie && reading.merit == best.merit))
      best = std::move(reading);
  }
  return best.layout;
}

TableLayout find_grid_layout(std::span<const std::vector<std::string>> rows,
                             const RecordOptions& options) {
  std::vector<SampleRow> sample;
  for (std::size_t at = 0; at < rows.size(); ++at)
    add_sample_row({at, 1, rows[at]}, options, sample);
  return reading_of(sample, options).layout;
}

std::string_view layout_sample(TextCursor& text) {
  std::string_view sample = text.peek(mebibyte / 4);
  while (!text.ended() && sample.find('\n', sample.find_first_not_of(",;| \t\n")) == sample.npos) {
    sample = text.peek_further(sample);
  }
  return text.ended() ? sample : sample.substr(0, sample.rfind('\n') + 1);
}

}  // namespace assay
