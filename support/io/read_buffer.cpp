#include "support/io/read_buffer.h"

#include <algorithm>
#include <cstring>

namespace assay {

void ReadBuffer::fill(std::size_t wanted) {
  // The first block is small: many a reader only looks at how the bytes begin, and hands them on.
  const std::size_t block = bytes_.empty() ? 4096 : 65536;
  if (ended_) return;
  if (start_ > 0) {
    std::memmove(bytes_.data(), bytes_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
  }
  const std::size_t room = std::max(wanted, block) + padding;
  if (bytes_.size() < room) bytes_.resize(room);
  while (end_ < wanted && !ended_) {
    const std::size_t got = source_->read({bytes_.data() + end_, bytes_.size() - padding - end_});
    end_ += got;
    ended_ = got == 0;
  }
}

std::size_t ReadBuffer::read(std::span<char> buffer) {
  if (start_ == end_) return ended_ ? 0 : source_->read(buffer);
  const std::size_t size = peek(0).copy(buffer.data(), buffer.size());
  skip(size);
  return size;
}

}  // namespace assay
