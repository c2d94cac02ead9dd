#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "support/io/read_buffer.h"

namespace assay {

// Files that were joined have one where each began.
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++count;
  return count;
}

// A place in a streamed text that knows its line, and keeps a row within the limit of a case.
class TextCursor {
 public:
  TextCursor(std::unique_ptr<ByteSource> text, std::string file, const Limits& limits)
      : buffer_(std::move(text)), place_{std::move(file), 1}, limits_(limits) {}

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
