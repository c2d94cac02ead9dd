#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "support/io/byte_source.h"

namespace assay {

// Lets a reader look at bytes before it takes them. Views last until the next `peek` or `read`.
class ReadBuffer final : public ByteSource {
 public:
  // This many bytes past the end of any view may be read, as vectorised parsers do.
  static constexpr std::size_t padding = 64;

  explicit ReadBuffer(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // All that is buffered and not yet taken: `wanted` bytes or more, unless the source ends first.
  std::string_view peek(std::size_t wanted) {
    if (end_ - start_ < wanted) fill(wanted);
    return {bytes_.data() + start_, end_ - start_};
  }

  void skip(std::size_t bytes) { start_ += bytes; }

  // Whether the last `peek` showed all that is left.
  bool ended() const { return ended_; }

  std::size_t read(std::span<char> buffer) override;

 private:
  void fill(std::size_t wanted);

  std::unique_ptr<ByteSource> source_;
  std::vector<char> bytes_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
};

}  // namespace assay
