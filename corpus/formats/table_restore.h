#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"

namespace assay {

// A table cannot carry every text as it is: a formula gets an apostrophe, so that a spreadsheet
// shows it, and every line end is read as "\n". This column says how to undo that in its row, so
// that no table from elsewhere is ever changed on a guess.
constexpr std::string_view restore_column = "assay_restore";

// Guards the formulas of a row, and returns its cell of that column: empty if none is needed.
std::string guard_row(std::span<std::string> cells, char delimiter);

class RowRestorer {
 public:
  RowRestorer() = default;
  explicit RowRestorer(std::span<const std::string> column_names);

  // The row as it was before `guard_row`, without that column. Valid until the next call.
  std::span<const Field> restored(std::span<const Field> row);

 private:
  void restore_line_ends(std::string_view ends);

  std::optional<std::size_t> column_;
  std::vector<Field> fields_;
  std::vector<std::string> values_;
};

}  // namespace assay
