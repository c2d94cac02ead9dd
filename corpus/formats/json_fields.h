#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "corpus/formats/records.h"

namespace assay {

// Splits a JSON object or list into fields, reusing its memory from one to the next. It takes what
// Python writes too: NaN is null, and half a surrogate pair is U+FFFD.
class JsonFieldParser {
 public:
  explicit JsonFieldParser(std::size_t max_nesting);
  JsonFieldParser(const JsonFieldParser&) = delete;
  JsonFieldParser& operator=(const JsonFieldParser&) = delete;
  ~JsonFieldParser();

  // False if `json` is broken or nested too deeply. ReadBuffer::padding bytes past its end must be
  // readable.
  bool parse(std::string_view json);

  // A list's items have no names. Valid while `json` is, until the next `parse`.
  std::span<const Field> fields() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
