#include <fmt/core.h>
#include <iconv.h>
#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "support/io/byte_source.h"
#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::string_view replacement_character = "\uFFFD";
constexpr std::size_t longest_character = 8;

using Converter = std::unique_ptr<void, decltype(&::iconv_close)>;

// Null for UTF-8, which needs only a check. Python's spellings, such as "latin-1", are taken too.
Converter converter_from(const std::string& encoding) {
  std::string key = ascii_lower(encoding);
  std::erase_if(key, [](char c) { return c == '-' || c == '_'; });
  if (key == "utf8" || key == "utf8sig") return {nullptr, ::iconv_close};
  iconv_t opened = ::iconv_open(
      "UTF-8", (key.starts_with("latin") || key.starts_with("utf") ? key : encoding).c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw Error(fmt::format("unknown encoding \"{}\"", encoding),
                {"such as windows-1252, shift_jis or utf-16; `iconv -l` lists all"});
  }
  return {opened, ::iconv_close};
}

std::string_view valid_utf8_start(std::string_view bytes) {
  // A block may end within a character.
  if (const std::string_view whole = utf8_prefix(bytes, bytes.size() - 1);
      !whole.empty() && simdjson::validate_utf8(whole))
    return whole;
  const auto* const start = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data());
  utf8proc_ssize_t size = 0;
  utf8proc_int32_t code = 0;
  for (utf8proc_ssize_t step = 0;
       (step = utf8proc_iterate(start + size, std::ssize(bytes) - size, &code)) > 0;)
    size += step;
  return bytes.substr(0, size);
}

class DecodedSource final : public ByteSource {
 public:
  DecodedSource(std::unique_ptr<ByteSource> bytes, const std::string& file, TextKind kind,
                const Limits& limits)
      : input_(std::move(bytes)),
        place_{file, 1},
        kind_(kind),
        encoding_(kind == TextKind::settings ? "UTF-8" : limits.encoding),
        converter_(converter_from(encoding_)) {}

  std::size_t read(std::span<char> buffer) override {
    while (unread_.empty() && !input_.peek(longest_character).empty()) {
      decode_block();
      if (!unread_.empty() && std::exchange(at_start_, false) &&
          unread_.starts_with(byte_order_mark))
        unread_.remove_prefix(byte_order_mark.size());
    }
    const std::size_t size = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(size);
    return size;
  }

 private:
  void decode_block() {
    const std::string_view block = input_.peek(longest_character).substr(0, step_);
    const std::size_t taken =
        converter_ ? convert(block) : (unread_ = valid_utf8_start(block)).size();
    // Short steps after a fault keep a log that is full of them from being checked again and again.
    step_ = taken == 0 ? 8 * longest_character : std::min(2 * step_, mebibyte);
    input_.skip(std::max<std::size_t>(taken, 1));
    if (kind_ != TextKind::log) place_.line += count_line_ends(unread_);
    if (taken > 0) return;
    if (kind_ == TextKind::log) {
      unread_ = replacement_character;
      return;
    }
    throw Error(place_, fmt::format("the text is not {}", encoding_),
                {kind_ == TextKind::settings ? "save the file as UTF-8"
                                             : "save it as UTF-8, or name its encoding with "
                                               "--encoding, such as windows-1252 or utf-16"});
  }

  std::size_t convert(std::string_view block) {
    converted_.resize(4 * block.size());
    char* from =
        const_cast<char*>(block.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
    char* to = converted_.data();
    std::size_t left = block.size();
    std::size_t room = converted_.size();
    ::iconv(converter_.get(), &from, &left, &to, &room);
    unread_ = {converted_.data(), to};
    return block.size() - left;
  }

  ReadBuffer input_;
  Place place_;
  TextKind kind_;
  std::string encoding_;
  Converter converter_;
  std::string converted_;
  std::string_view unread_;  // In `converted_`, or in `input_`.
  std::size_t step_ = mebibyte;
  bool at_start_ = true;
};

class LineFeedSource final : public ByteSource {
 public:
  explicit LineFeedSource(std::unique_ptr<ByteSource> text) : text_(std::move(text)) {}

  std::size_t read(std::span<char> buffer) override {
    while (const std::size_t got = text_->read(buffer)) {
      std::string_view rest(buffer.data(), got);
      char* out = buffer.data();
      while (!rest.empty()) {
        if (after_return_ && rest.front() == '\n') rest.remove_prefix(1);
        const std::size_t run = std::min(rest.find('\r'), rest.size());
        if (out != rest.data()) std::memmove(out, rest.data(), run);
        out += run;
        after_return_ = run < rest.size();
        if (after_return_) *out++ = '\n';
        rest.remove_prefix(std::min(run + 1, rest.size()));
      }
      if (out != buffer.data()) return out - buffer.data();
    }
    return 0;
  }

 private:
  std::unique_ptr<ByteSource> text_;
  bool after_return_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> bytes, const std::string& file,
                                        TextKind kind, const Limits& limits) {
  return std::make_unique<DecodedSource>(std::move(bytes), file, kind, limits);
}

std::string as_utf8(std::string_view bytes) {
  return simdjson::validate_utf8(bytes) ? std::string(bytes)
                                        : decode_all(memory_bytes(bytes), "", TextKind::log);
}

std::unique_ptr<ByteSource> unify_line_ends(std::unique_ptr<ByteSource> text) {
  return std::make_unique<LineFeedSource>(std::move(text));
}

}  // namespace assay
