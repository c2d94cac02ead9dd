#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"
#include "corpus/formats/text_cursor.h"

namespace assay {

struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> header;  // As written. Empty if the text has no rows.
  std::size_t header_offset = 0;
  std::size_t rows_offset = 0;
  bool has_header = true;   // If not, the columns are called 1, 2 and so on.
  bool is_regular = false;  // Whether nearly all rows have the header's several cells.
  bool has_known_column = false;
};

// Finds the delimiter and the header in the start of a table: the reading that shows the most
// known columns, then the one whose rows agree best in width.
TableLayout find_table_layout(std::string_view sample, const RecordOptions& options);

// The same for rows that are cells already, all of one width. Its offsets count rows.
TableLayout find_grid_layout(std::span<const std::vector<std::string>> rows,
                             const RecordOptions& options);

// The start of a text, in whole lines, however many empty ones come first.
std::string_view layout_sample(TextCursor& text);

}  // namespace assay
