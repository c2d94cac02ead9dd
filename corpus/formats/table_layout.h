#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> header;  // As written. Empty if the text has no rows.
  std::size_t header_offset = 0;
  std::size_t rows_offset = 0;
  std::vector<std::string> titles;  // The lines with something in them above the header.
};

// Finds the delimiter and the header in the start of a table: the reading that shows the most
// `known_columns`, then the one whose rows agree best in width.
TableLayout find_table_layout(std::string_view sample, std::span<const std::string> known_columns);

}  // namespace assay
