#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {

// A place in a streamed text that knows its line, and keeps a row within the limit of a case.
class TextCursor {
 public:
  TextCursor(std::unique_ptr<ByteSource> text, Place start, const Limits& limits)
      : buffer_(std::move(text)), place_(std::move(start)), limits_(limits) {}

  const Place& place() const { return place_; }

  // As in ReadBuffer.
  std::string_view peek(std::size_t wanted = 1) { return buffer_.peek(wanted); }
  bool ended() const { return buffer_.ended(); }

  // More than `seen`, a row's unfinished start. Doubling keeps the rescans of a long row linear.
  std::string_view peek_further(std::string_view seen) {
    check_row_size(seen.size());
    return peek(seen.size() + 1 + std::min(seen.size(), limits_.case_bytes - seen.size()));
  }

  void check_row_size(std::size_t bytes) const {
    if (bytes > limits_.case_bytes) throw case_too_large(place_, "the row", limits_);
  }

  void skip(std::size_t bytes) { skip(bytes, count_line_ends(peek(0).substr(0, bytes))); }

  void skip(std::size_t bytes, std::size_t line_ends) {
    buffer_.skip(bytes);
    place_.line += line_ends;
  }

 private:
  ReadBuffer buffer_;
  Place place_;
  Limits limits_;
};

}  // namespace assay
