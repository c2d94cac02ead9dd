#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "support/io/byte_source.h"
#include "support/io/read_buffer.h"
#include "support/text/valid_utf8.h"

namespace assay {
namespace {

using namespace std::string_view_literals;

constexpr char32_t replacement_character = 0xFFFD;
constexpr std::size_t longest_character = 4;
constexpr std::size_t sample_bytes = 1024;

struct Encoding {
  std::size_t unit_bytes = 1;
  bool big_endian = false;
  std::string_view mark;
};

constexpr Encoding utf32_little{4, false, "\xFF\xFE\0\0"sv};
constexpr Encoding utf32_big{4, true, "\0\0\xFE\xFF"sv};
constexpr Encoding utf16_little{2, false, "\xFF\xFE"};
constexpr Encoding utf16_big{2, true, "\xFE\xFF"};
constexpr Encoding utf8{1, false, "\xEF\xBB\xBF"};

char32_t first_unit(std::string_view bytes, const Encoding& encoding) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    const std::size_t at = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
    unit = unit << 8 | static_cast<unsigned char>(bytes[at]);
  }
  return unit;
}

// How many units of `sample` are ASCII in a wide encoding; none if any is a NUL, as text has none.
std::size_t ascii_units(std::string_view sample, const Encoding& encoding) {
  std::size_t count = 0;
  for (; sample.size() >= encoding.unit_bytes; sample.remove_prefix(encoding.unit_bytes)) {
    const char32_t unit = first_unit(sample, encoding);
    if (unit == 0) return 0;
    if (unit >= '\t' && unit < 0x7F) ++count;
  }
  return count;
}

// Without a mark, wide text shows by its ASCII, whose zero bytes all fall on one side. Stray NULs
// in narrow text fall on both.
Encoding detect_encoding(std::string_view sample) {
  for (const Encoding& encoding : {utf32_little, utf32_big, utf16_little, utf16_big, utf8}) {
    if (sample.starts_with(encoding.mark)) return encoding;
  }
  if (sample.find('\0') == sample.npos) return utf8;
  for (Encoding encoding : {utf32_little, utf32_big, utf16_little, utf16_big}) {
    const std::size_t ascii = ascii_units(sample, encoding);
    const Encoding swapped{encoding.unit_bytes, !encoding.big_endian};
    const bool opens_with_ascii =
        ascii_units(sample.substr(0, 2 * encoding.unit_bytes), encoding) == 2;
    const bool plenty = ascii >= 2 && ascii * encoding.unit_bytes * 8 >= sample.size();
    if (ascii > 2 * ascii_units(sample, swapped) && (opens_with_ascii || plenty)) return encoding;
  }
  return utf8;
}

char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u32string_view from_0x80 =
      U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(from_0x80.size() == 32);
  return byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

void append_utf8(std::string& text, char32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) code = replacement_character;
  std::array<utf8proc_uint8_t, longest_character> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

class DecodedSource final : public ByteSource {
 public:
  explicit DecodedSource(std::unique_ptr<ByteSource> bytes) : input_(std::move(bytes)) {
    const std::string_view sample = input_.peek(sample_bytes).substr(0, sample_bytes);
    encoding_ = detect_encoding(sample);
    if (sample.starts_with(encoding_.mark)) input_.skip(encoding_.mark.size());
  }

  std::size_t read(std::span<char> buffer) override {
    if (unread_.empty()) decode_block();
    const std::size_t size = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(size);
    return size;
  }

 private:
  void decode_block() {
    const std::string_view block = input_.peek(longest_character);
    // A character may straddle the end of the block; it waits for the next.
    const std::size_t may_wait = input_.ended() ? 0 : longest_character - 1;
    std::string_view rest = block;
    if (encoding_.unit_bytes == 1) rest.remove_prefix(valid_utf8_size(block));
    unread_ = block.substr(0, block.size() - rest.size());
    if (rest.size() > may_wait) {
      decoded_ = unread_;
      while (rest.size() > may_wait) {
        rest.remove_prefix(encoding_.unit_bytes == 1 ? decode_narrow(rest) : decode_wide(rest));
      }
      unread_ = decoded_;
    }
    input_.skip(block.size() - rest.size());
  }

  // Each byte that is not UTF-8 is Windows-1252, so it does not matter how late the first comes.
  std::size_t decode_narrow(std::string_view bytes) {
    const std::size_t valid = valid_utf8_size(bytes);
    decoded_ += bytes.substr(0, valid);
    if (valid == 0) append_utf8(decoded_, from_windows_1252(bytes.front()));
    return std::max<std::size_t>(valid, 1);
  }

  std::size_t decode_wide(std::string_view bytes) {
    const std::size_t size = std::min(encoding_.unit_bytes, bytes.size());
    const char32_t unit =
        size == encoding_.unit_bytes ? first_unit(bytes, encoding_) : replacement_character;
    if (size == 2 && unit >= 0xD800 && unit < 0xDC00 && bytes.size() >= 4) {
      if (const char32_t low = first_unit(bytes.substr(2), encoding_); low >> 10 == 0xDC00 >> 10) {
        append_utf8(decoded_, 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
        return 4;
      }
    }
    append_utf8(decoded_, unit);
    return size;
  }

  ReadBuffer input_;
  Encoding encoding_;
  std::string decoded_;
  std::string_view unread_;  // In `decoded_`, or in `input_` when the block was valid as it came.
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

std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> bytes) {
  return std::make_unique<DecodedSource>(std::move(bytes));
}

std::unique_ptr<ByteSource> unify_line_ends(std::unique_ptr<ByteSource> text) {
  return std::make_unique<LineFeedSource>(std::move(text));
}

}  // namespace assay
