#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "corpus/formats/pieces.h"

namespace assay {

struct DistinctRows;

// A table that a caller holds, such as a data frame. It is read by the rules for files.
struct MemoryTable {
  std::string name;  // In messages, where its rows count from 1.
  std::size_t rows = 0;
  std::function<NextRows(const RecordOptions&)> open;  // From its start, as often as is wanted.
  std::shared_ptr<const DistinctRows> distinct;        // If they are few, and known.
};

// Two columns of labels hold the same few pairs over and over, which need be read only once.
struct DistinctRows {
  MemoryTable table;                  // Each where it first stands.
  std::vector<std::size_t> counts;    // Of each.
  std::vector<std::uint32_t> of_row;  // Which of them each row of the whole table is.
};

void read_records(const MemoryTable& table, const RecordOptions& options, const TakeRecord& take);
void read_records(const MemoryTable& table, const RecordOptions& options,
                  const MakePieceReader& make_reader);

}  // namespace assay
