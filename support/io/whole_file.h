#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/io/mapped_file.h"
#include "support/io/read_buffer.h"

namespace assay {

// All the bytes of a form that is read from its end, up to the limit of an archive. A plain file is
// mapped; a pipe or a gzipped one is held in memory.
class WholeFile {
 public:
  // Nothing has been taken from `unread` yet. `file` is its path, if it has one.
  WholeFile(ReadBuffer& unread, const std::string& file, const Limits& limits);

  std::string_view bytes() const { return mapped_ ? mapped_->bytes() : held_; }

 private:
  std::optional<MappedFile> mapped_;
  std::string held_;
};

// `what` is such as "the file".
Error archive_too_large(const std::string& file, std::string_view what, const Limits& limits);

}  // namespace assay
