#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"
#include "corpus/formats/table_layout.h"
#include "corpus/formats/table_restore.h"

namespace assay {

struct TableHeader {
  TableHeader(TableLayout found, const Place& place, const RecordOptions& options);

  // Whether a row has a cell for each name, and nothing in any others.
  bool fits(std::span<const std::string_view> cells) const;

  TableLayout layout;
  std::size_t first_column = 0;  // Unnamed columns before it are an index or a margin.
  std::size_t least_width = 0;   // Up to the last named column.
  bool spaced = false;           // Typed by hand, with a space after each delimiter.
  bool may_be_blank = false;     // It has only two lists of labels, and both may be empty.
  std::vector<std::string> names;
};

// Makes records of the rows below a header, in text or in a sheet.
class HeadedRows {
 public:
  HeadedRows(const TableHeader& header, const TakeRecord& take, bool at_start);

  // `numbers` has one for each cell, NaN where it is none, if the table types them.
  void add(std::span<const std::string_view> cells, const Place& place,
           std::span<const double> numbers = {});

 private:
  bool repeats_header(std::span<const std::string_view> cells) const;
  bool fill_fields(std::span<const std::string_view> cells);
  [[noreturn]] void refuse_width(std::size_t width, const Place& place) const;

  const TableHeader& header_;
  const TakeRecord& take_;
  bool at_start_;
  RowRestorer restorer_;
  std::vector<Field> fields_;
};

}  // namespace assay
