#include "support/text/csv_writer.h"

#include "support/text/text.h"

namespace assay {

bool would_run_as_formula(std::string_view cell) {
  const std::string_view start = trim(cell).substr(0, 1);
  return start.find_first_of("=+-@") == 0 && !parse_number(cell);
}

std::string csv_row(std::span<const std::string> cells, char delimiter) {
  std::string row;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) row += delimiter;
    // Semicolons and tabs too: some spreadsheets split at them.
    const bool quoted = cell.find_first_of(",;\t\"\r\n") != std::string::npos;
    if (quoted) row += '"';
    if (would_run_as_formula(cell)) row += '\'';
    for (const char c : cell) row.append(c == '"' ? 2 : 1, c);
    if (quoted) row += '"';
  }
  return row + "\n";
}

}  // namespace assay
