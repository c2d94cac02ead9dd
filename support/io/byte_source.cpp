#include "support/io/byte_source.h"

#include <fcntl.h>

#include <array>
#include <cerrno>

#include "support/io/gzip.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay {
namespace {

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const Path& path)
      : name_(input_name(path)),
        file_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_) throw file_error(name_, "read", errno);
    note_input(file_);
  }

  std::size_t read(std::span<char> buffer) override {
    while (true) {
      const ssize_t got = ::read(file_.get(), buffer.data(), buffer.size());
      if (got >= 0) return got;
      if (errno != EINTR) throw file_error(name_, "read", errno);
    }
  }

 private:
  std::string name_;
  Descriptor file_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : unread_(bytes) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t size = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view unread_;
};

}  // namespace

std::string input_name(const Path& path) { return path == "-" ? "standard input" : path.string(); }

Error case_too_large(const Place& place, std::string_view what, const Limits& limits) {
  return {place,
          std::string(what) + " is larger than " + describe_size(limits.case_bytes),
          {"raise the limit with --max-case-size"}};
}

std::unique_ptr<ByteSource> open_bytes(const Path& path, const Limits& limits) {
  return unpack_gzip(std::make_unique<FileSource>(path), input_name(path), limits);
}

std::unique_ptr<ByteSource> memory_bytes(std::string_view bytes) {
  return std::make_unique<MemorySource>(bytes);
}

std::string decode_all(std::unique_ptr<ByteSource> bytes, const std::string& file, TextKind kind,
                       const Limits& limits) {
  const auto source = unify_line_ends(decode_text(std::move(bytes), file, kind, limits));
  std::array<char, 16384> block{};
  std::string text;
  while (const std::size_t got = source->read(block)) text.append(block.data(), got);
  return text;
}

void stream_text(const Path& path, const Limits& limits, TextKind kind,
                 const std::function<void(std::string_view piece)>& take) {
  const auto source =
      unify_line_ends(decode_text(open_bytes(path, limits), input_name(path), kind, limits));
  std::array<char, 16384> block{};
  std::size_t size = 0;
  while (const std::size_t got = source->read(block)) {
    size += got;
    if (size > limits.case_bytes) throw case_too_large({input_name(path)}, "the text", limits);
    take({block.data(), got});
  }
}

std::string read_text(const Path& path, const Limits& limits, TextKind kind) {
  std::string text;
  stream_text(path, limits, kind, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace assay
