#pragma once

#include <string>
#include <string_view>

#include "corpus/formats/arrow_module.h"
#include "corpus/formats/memory_table.h"

namespace assay {

// Of Parquet, or of Arrow's file or stream.
bool is_arrow_signature(std::string_view start);

// A record's line is its row's number. All three arguments must outlive the result.
NextRows arrow_batches(std::string_view bytes, const std::string& file,
                       const RecordOptions& options);

// As the file claims; 0 if it does not say.
std::size_t stated_rows(std::string_view bytes, const std::string& file, const Limits& limits);

// Takes over an ArrowArrayStream, which is how pyarrow and Polars hand over their tables.
MemoryTable arrow_table(void* stream, const std::string& name);

std::string parquet_bytes(const TextTable& table);

}  // namespace assay
