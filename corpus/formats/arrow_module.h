#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"

// Between assay and corpus/arrow/, which is loaded only when it is needed, since Apache Arrow's
// libraries are large. The module uses no code of assay's but what stands in headers.
namespace assay {

constexpr const char* arrow_module_file = "libassay_arrow.so";
constexpr const char* arrow_module_symbol = "assay_arrow_module_2";

struct ArrowFault : std::runtime_error {
  ArrowFault(const std::string& reason, bool lacks_memory)
      : std::runtime_error(reason), is_too_large(lacks_memory) {}

  bool is_too_large;
};

struct ArrowBatch {
  std::size_t rows = 0;  // 0 at the end.
  std::size_t bytes = 0;
  std::function<void(const TakeRecord&)> each_row;  // For any thread.
};

class ArrowFile {
 public:
  virtual ~ArrowFile() = default;

  // Unpacked, as the file states it; 0 if it does not.
  virtual std::size_t stated_bytes() const = 0;
  virtual std::size_t stated_rows() const = 0;
  virtual ArrowBatch next() = 0;
};

// A table to write. An empty cell is null.
struct TextTable {
  std::vector<std::string> header;
  std::vector<bool> holds_numbers;  // By column.
  std::vector<std::vector<std::string>> rows;
};

using OpenArrow = std::function<std::unique_ptr<ArrowFile>(const RecordOptions& options)>;

struct ArrowModule {
  // Parquet, or Arrow's file or stream. `bytes` and `options` must outlive the result.
  std::unique_ptr<ArrowFile> (*open)(std::string_view bytes, const RecordOptions& options);
  std::string (*to_parquet)(const TextTable& table);

  // Takes over an ArrowArrayStream of Arrow's C interface, and copies none of its buffers.
  OpenArrow (*import_stream)(void* stream);
};

}  // namespace assay
