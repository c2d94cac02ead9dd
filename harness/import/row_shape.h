#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/import/prediction_reader.h"
#include "harness/store/prediction_columns.h"

namespace assay {

// What a program writes around the values of every row, be it CSV or JSON Lines.
struct RowShape {
  enum class Form { quoted, cell, whole_number, chance };
  struct Slot {
    Use role;
    Form form;
    std::string after;
  };

  std::size_t rows_offset = 0;
  std::string opening;
  std::vector<Slot> slots;
  std::string label_heading;  // As a gold label, it may be a repeat of the header.

  bool has(Use role) const;
};

struct PlainRow {
  std::string_view id;
  std::string_view label;
  std::string_view predicted;
  double confidence = 0;
};

// Learnt from the first row, as the general reader sees it. Nothing unless that row has a label, a
// prediction and at most an id and a confidence besides.
std::optional<RowShape> shape_of_rows(std::string_view start, const std::string& file,
                                      const PredictionFileOptions& options);

// This many zero bytes follow the text that `match_row` is given.
constexpr std::size_t row_padding = 256;

// The end of the row that starts at `at`. Null unless it has the shape, and values that the general
// reader would take as they stand.
const char* match_row(const RowShape& shape, const char* at, PlainRow& row);

}  // namespace assay
