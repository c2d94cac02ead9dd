#include "support/io/whole_file.h"

#include "support/text/text.h"

namespace assay {

WholeFile::WholeFile(ReadBuffer& unread, const std::string& file, const Limits& limits) {
  std::error_code no_file;
  if (std::filesystem::is_regular_file(file, no_file)) {
    if (std::filesystem::file_size(file, no_file) > limits.archive_bytes)
      throw archive_too_large(file, "the file", limits);
    if (mapped_.emplace(file).bytes().starts_with(unread.peek(4096))) return;
    mapped_.reset();
  }
  for (std::string_view block; !(block = unread.peek(1)).empty(); unread.skip(block.size())) {
    if (held_.size() + block.size() > limits.archive_bytes)
      throw archive_too_large(file, "the file", limits);
    held_ += block;
  }
}

Error archive_too_large(const std::string& file, std::string_view what, const Limits& limits) {
  return {Place{file},
          std::string(what) + " is larger than " + describe_size(limits.archive_bytes),
          {"raise the limit with --max-archive-size"}};
}

}  // namespace assay
