#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "support/io/files.h"
#include "support/limits.h"

namespace assay {

// Bytes that are read once, front to back.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills a start of `buffer` and returns its size, which is 0 only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

// A file, or standard input for "-". Gzipped content is unpacked, up to the limit of an archive.
std::unique_ptr<ByteSource> open_bytes(const Path& path, const Limits& limits);

// `bytes` must outlive the source.
std::unique_ptr<ByteSource> memory_bytes(std::string_view bytes);

// What a file is, which says how its bytes become text.
enum class TextKind {
  settings,  // Always UTF-8, like all that assay writes.
  data,      // In `Limits::encoding`.
  log,  // The same, but bytes that do not decode become U+FFFD, where elsewhere they are an Error.
};

// The text in `bytes` as UTF-8 with no byte-order mark. Line ends are left as they are.
std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> bytes, const std::string& file,
                                        TextKind kind, const Limits& limits = {});

// With U+FFFD for each byte that is not UTF-8.
std::string as_utf8(std::string_view bytes);

// `text` with "\n" for each CRLF and each bare CR.
std::unique_ptr<ByteSource> unify_line_ends(std::unique_ptr<ByteSource> text);

// All of `bytes`, decoded and with "\n" for every line end.
std::string decode_all(std::unique_ptr<ByteSource> bytes, const std::string& file,
                       TextKind kind = TextKind::settings, const Limits& limits = {});

// A whole file as a person saved it: unpacked, decoded, and with "\n" for every line end.
// Refused past the limit of a case.
std::string read_text(const Path& path, const Limits& limits = {},
                      TextKind kind = TextKind::settings);

// The same text in pieces, which may cut a character in two.
void stream_text(const Path& path, const Limits& limits, TextKind kind,
                 const std::function<void(std::string_view piece)>& take);

// What messages call an input: its path, or "standard input".
std::string input_name(const Path& path);

// "WHAT is larger than 256 MiB", with the flag that raises the limit.
Error case_too_large(const Place& place, std::string_view what, const Limits& limits);

}  // namespace assay
