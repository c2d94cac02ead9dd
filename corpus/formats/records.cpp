#include "corpus/formats/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "corpus/formats/json_records.h"
#include "corpus/formats/table_records.h"
#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t sample_bytes = 4096;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  std::string_view form;
  std::string_view mend;
};

constexpr std::string_view save_as_text = "save it as CSV or JSON Lines";
constexpr std::string_view unpack = "unpack it first; only gzip is read directly";
constexpr std::array signatures{
    Signature{0, "PK\x03\x04", "an Excel workbook or a zip archive",
              "save a sheet as CSV; unpack an archive"},
    Signature{0, "\xD0\xCF\x11\xE0", "an Excel workbook", "save the sheet as CSV"},
    Signature{0, "PAR1\x15", "a Parquet file", save_as_text},
    Signature{0, "ARROW1", "an Arrow file", save_as_text},
    Signature{0, "SQLite format 3", "an SQLite database", save_as_text},
    Signature{0, "%PDF-", "a PDF document", save_as_text},
    Signature{0, "\x28\xB5\x2F\xFD", "packed with Zstandard", unpack},
    Signature{0, "\xFD\x37zXZ", "packed with xz", unpack},
    Signature{4, "1AY&SY", "packed with bzip2", unpack},
    Signature{257, std::string_view("ustar\0", 6), "a tar archive", unpack},
    Signature{257, std::string_view("ustar  \0", 8), "a tar archive", unpack},
};

void refuse_other_forms(std::string_view start, const std::string& file) {
  for (const auto& [offset, bytes, form, mend] : signatures) {
    if (start.size() > offset && start.substr(offset).starts_with(bytes)) {
      throw Error(Place{file}, fmt::format("this is {}, which assay does not read", form),
                  {std::string(mend)});
    }
  }
}

void refuse_binary(std::string_view bytes, const std::string& file, const Limits& limits) {
  const std::string text = decode_all(memory_bytes(bytes), file, TextKind::log, limits);
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\x1B' && !is_space(static_cast<char>(c));
  };
  const std::size_t controls = std::ranges::count_if(text, is_control);
  if (controls > 3 && controls * 25 > text.size()) {
    throw Error(Place{file}, "this is binary data, not text",
                {std::string(save_as_text),
                 "if it is text, name its encoding with --encoding, such as utf-16"});
  }
}

// The content decides. The name only settles which kind of error a broken start gets.
bool holds_json(std::string_view text, const std::string& file) {
  text = trim(text);
  if (text.empty()) return false;
  const std::string name = ascii_lower(Path(file).filename().string());
  const bool named_json = name.find(".json") != name.npos || name.find(".ndjson") != name.npos;
  if (text.front() != '{' && text.front() != '[') {
    return named_json && (text.find("\n{") != text.npos || text.find("\n[") != text.npos);
  }
  return named_json || trim(text.substr(1)).find_first_of("\"'{}[]") == 0;
}

TextCursor open_text(std::unique_ptr<ByteSource> bytes, const std::string& file,
                     const Limits& limits) {
  auto raw = std::make_unique<ReadBuffer>(std::move(bytes));
  refuse_other_forms(raw->peek(sample_bytes), file);
  refuse_binary(raw->peek(0).substr(0, sample_bytes), file, limits);
  return {unify_line_ends(decode_text(std::move(raw), file, TextKind::data, limits)),
          {file, 1},
          limits};
}

// Reads up to the first row. Empty for JSON whose rows are not lines.
ReadPiece reader_of_lines(TextCursor& text, const RecordOptions& options) {
  if (holds_json(text.peek(sample_bytes).substr(0, sample_bytes), text.place().file))
    return json_lines_reader(text, options.limits);
  return table_reader(text, options);
}

}  // namespace

void read_records(const Path& path, const RecordOptions& options, const TakeRecord& take) {
  read_records(open_bytes(path, options.limits), input_name(path), options, take);
}

void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const TakeRecord& take) {
  TextCursor text = open_text(std::move(bytes), file, options.limits);
  if (const ReadPiece read = reader_of_lines(text, options))
    return read({text, take, options.notify});
  read_json_document(text, options.limits, take);
}

void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const MakePieceReader& make_reader) {
  TextCursor text = open_text(std::move(bytes), file, options.limits);
  if (const ReadPiece read = reader_of_lines(text, options))
    return read_in_pieces(text, read, options, make_reader);
  const std::unique_ptr<PieceReader> reader = make_reader();
  reader->start(true);
  read_json_document(text, options.limits, [&](const Record& record) {
    reader->take(record);
    reader->finish();
    reader->start(false);
  });
}

}  // namespace assay
