#pragma once

#include <cstdio>
#include <memory>

#include "support/io/byte_source.h"

namespace assay {

// What came through a pipe, in a file with no name, so that it can be read more than once.
class PipeCopy {
 public:
  // Refused past the limit of an archive.
  PipeCopy(const Path& pipe, const Limits& limits);

  std::unique_ptr<ByteSource> open() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

}  // namespace assay
