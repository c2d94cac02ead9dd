#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "support/io/byte_source.h"
#include "support/limits.h"

namespace assay {

constexpr std::size_t zip_signature_bytes = 4;
bool is_zip_signature(std::string_view start);

struct ZipEntry {
  std::string name;
  std::size_t size = 0;               // As the zip states it; 0 if it does not.
  std::unique_ptr<ByteSource> bytes;  // Valid until the next entry.
};

// Calls `visit` for each file of a zip, in one pass. Refused past the limit of an archive.
void read_zip(ByteSource& zip, const std::string& origin, const Limits& limits,
              const std::function<void(ZipEntry)>& visit);

// The same by the zip's central directory, which alone says what a zip that was added to holds. A
// file that `visit` does not read is not unpacked.
void read_zip(std::string_view zip, const std::string& origin, const Limits& limits,
              const std::function<void(ZipEntry)>& visit);

}  // namespace assay
