#pragma once

#include <string>

#include "support/io/cache_store.h"

namespace assay {

std::string file_sha256(const Path& file);

// The SHA-256 of files. That of a large one is remembered in `store` until the file is touched.
class FileDigests {
 public:
  FileDigests(Path store, Notify notify) : store_(std::move(store), std::move(notify)) {}

  std::string of(const Path& file);

 private:
  CacheStore store_;
};

}  // namespace assay
