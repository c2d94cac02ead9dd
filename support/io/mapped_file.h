#pragma once

#include <string_view>

#include "support/io/files.h"

namespace assay {

// A file's bytes, which the system reads only as they are touched.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Gives back the memory of what has been read. The bytes stay valid, and are read again if
  // touched.
  void release_pages() const;

 private:
  std::string_view bytes_;
};

}  // namespace assay
