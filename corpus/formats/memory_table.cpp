#include "corpus/formats/memory_table.h"

namespace assay {
namespace {

NextRows batches_within_limit(const MemoryTable& table, const RecordOptions& options) {
  if (options.most_rows && table.rows > *options.most_rows)
    throw too_many_rows({table.name}, *options.most_rows);
  return table.open(options);
}

}  // namespace

void read_records(const MemoryTable& table, const RecordOptions& options, const TakeRecord& take) {
  const NextRows next = batches_within_limit(table, options);
  while (const SomeRows batch = next()) batch(take);
}

void read_records(const MemoryTable& table, const RecordOptions& options,
                  const MakePieceReader& make_reader) {
  read_in_batches(batches_within_limit(table, options), make_reader);
}

}  // namespace assay
