#include "support/io/pipe_copy.h"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "support/io/whole_file.h"

namespace assay {
namespace {

constexpr const char* copy_name = "the temporary copy of a pipe";

class CopySource final : public ByteSource {
 public:
  explicit CopySource(int file) : file_(file) {}

  std::size_t read(std::span<char> buffer) override {
    const ssize_t got = ::pread(file_, buffer.data(), buffer.size(), offset_);
    if (got < 0) throw file_error(copy_name, "read", errno);
    offset_ += got;
    return got;
  }

 private:
  int file_;
  off_t offset_ = 0;
};

}  // namespace

PipeCopy::PipeCopy(const Path& pipe, const Limits& limits) {
  if (!file_) throw file_error(copy_name, "write", errno);
  const std::unique_ptr<ByteSource> bytes = open_bytes(pipe, limits);
  std::array<char, 65536> block{};
  std::size_t size = 0;
  while (const std::size_t got = bytes->read(block)) {
    size += got;
    if (size > limits.archive_bytes)
      throw archive_too_large(input_name(pipe), "what it brings", limits);
    if (std::fwrite(block.data(), 1, got, file_.get()) != got || std::fflush(file_.get()) != 0)
      throw file_error(copy_name, "write", errno);
  }
}

std::unique_ptr<ByteSource> PipeCopy::open() const {
  return std::make_unique<CopySource>(::fileno(file_.get()));
}

}  // namespace assay
