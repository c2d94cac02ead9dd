#include "corpus/formats/table_restore.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/csv_writer.h"

namespace assay {
namespace {

// A letter a line end: "n" for LF, "r" for CR, "w" for CRLF.
void append_line_ends(std::string_view cell, std::string& ends) {
  for (std::size_t at = 0; (at = cell.find_first_of("\r\n", at)) != cell.npos; ++at) {
    if (cell.substr(at).starts_with("\r\n")) {
      ends += 'w';
      ++at;
    } else {
      ends += cell[at] == '\r' ? 'r' : 'n';
    }
  }
}

}  // namespace

std::string guard_row(std::span<std::string> cells, char delimiter) {
  const bool guarded = std::ranges::any_of(cells, would_run_as_formula);
  std::string ends;
  bool holds_tab = false;
  for (std::string& cell : cells) {
    append_line_ends(cell, ends);
    holds_tab = holds_tab || cell.find('\t') != cell.npos;
    if (guarded && (cell.starts_with('\'') || would_run_as_formula(cell))) cell.insert(0, "'");
  }
  if (ends.find_first_not_of('n') != ends.npos) {
    return fmt::format(R"({{"apostrophes": {}, "line_ends": "{}"}})", guarded, ends);
  }
  // Such a row could pass for several with stray quotes. The doubled quotes of this cell settle it.
  const bool ambiguous = delimiter == '\t' && holds_tab && !ends.empty();
  return guarded || ambiguous ? fmt::format(R"({{"apostrophes": {}}})", guarded) : "";
}

RowRestorer::RowRestorer(std::span<const std::string> column_names) {
  const auto found = std::ranges::find(column_names, restore_column, column_key);
  if (found != column_names.end()) column_ = found - column_names.begin();
}

std::span<const Field> RowRestorer::restored(std::span<const Field> row) {
  if (!column_) return row;
  bool guarded = false;
  std::string ends;
  members_in(row[*column_], [&](const Field& member) {
    if (member.name == "apostrophes") guarded = member.value == "true";
    if (member.name == "line_ends") ends = member.value;
  });
  fields_.assign(row.begin(), row.end());
  fields_.erase(fields_.begin() + static_cast<std::ptrdiff_t>(*column_));
  for (Field& field : fields_) {
    if (guarded && field.value.starts_with('\'')) field.value.remove_prefix(1);
  }
  if (!ends.empty()) restore_line_ends(ends);
  return fields_;
}

void RowRestorer::restore_line_ends(std::string_view ends) {
  std::size_t breaks = 0;
  for (const Field& field : fields_) breaks += std::ranges::count(field.value, '\n');
  if (breaks != ends.size()) return;  // The row was edited since.
  values_.assign(fields_.size(), "");
  for (std::size_t column = 0, next = 0; column < fields_.size(); ++column) {
    for (const char c : fields_[column].value) {
      const char end = c == '\n' ? ends[next++] : 'n';
      if (end != 'n') values_[column] += '\r';
      if (end != 'r') values_[column] += c;
    }
    fields_[column].value = values_[column];
  }
}

}  // namespace assay
