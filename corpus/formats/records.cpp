#include "corpus/formats/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "corpus/formats/arrow_records.h"
#include "corpus/formats/json_records.h"
#include "corpus/formats/labelled_lines.h"
#include "corpus/formats/table_records.h"
#include "corpus/formats/workbook.h"
#include "corpus/logs/zip.h"
#include "support/io/read_buffer.h"
#include "support/io/whole_file.h"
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
    Signature{0, "\xD0\xCF\x11\xE0", "an old Excel workbook, or one with a password",
              "save it as .xlsx, with none"},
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

TextCursor open_text(std::unique_ptr<ReadBuffer> raw, const std::string& file,
                     const Limits& limits) {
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
  const ReadPiece lines =
      options.may_be_labelled_lines ? labelled_lines_reader(text, options) : nullptr;
  return lines ? lines : table_reader(text, options);
}

// Each form gives its rows in one of three ways.
struct RowsTaker {
  std::function<void(TextCursor& text, const ReadPiece& read)> in_pieces;
  std::function<void(const NextRows& next)> in_batches;
  std::function<void(const SomeRows& all)> at_once;
};

void read_any_form(std::unique_ptr<ByteSource> bytes, const std::string& file,
                   const RecordOptions& options, const RowsTaker& taker) {
  auto raw = std::make_unique<ReadBuffer>(std::move(bytes));
  const std::string_view start = raw->peek(sample_bytes);
  if (is_zip_signature(start.substr(0, zip_signature_bytes))) {
    const WholeFile workbook(*raw, file, options.limits);
    return taker.at_once(
        [&](const TakeRecord& take) { read_workbook(workbook.bytes(), file, options, take); });
  }
  if (is_arrow_signature(start)) {
    const WholeFile table(*raw, file, options.limits);
    return taker.in_batches(arrow_batches(table.bytes(), file, options));
  }
  TextCursor text = open_text(std::move(raw), file, options.limits);
  if (const ReadPiece read = reader_of_lines(text, options)) return taker.in_pieces(text, read);
  taker.at_once([&](const TakeRecord& take) { read_json_document(text, options.limits, take); });
}

}  // namespace

Error too_many_rows(const Place& place, std::size_t most) {
  return {place,
          "there are more than " + counted(most, "row"),
          {"take a sample, or raise the limit with --max-cases"}};
}

void read_records(const Path& path, const RecordOptions& options, const TakeRecord& take) {
  read_records(open_bytes(path, options.limits), input_name(path), options, take);
}

void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const TakeRecord& take) {
  read_any_form(
      std::move(bytes), file, options,
      {[&](TextCursor& text, const ReadPiece& read) { read({text, take, options.notify}); },
       [&](const NextRows& next) {
         while (const SomeRows batch = next()) batch(take);
       },
       [&](const SomeRows& all) { all(take); }});
}

void read_records(std::unique_ptr<ByteSource> bytes, const std::string& file,
                  const RecordOptions& options, const MakePieceReader& make_reader) {
  read_any_form(std::move(bytes), file, options,
                {[&](TextCursor& text, const ReadPiece& read) {
                   read_in_pieces(text, read, options, make_reader);
                 },
                 [&](const NextRows& next) { read_in_batches(next, make_reader); },
                 [&](const SomeRows& all) {
                   const std::unique_ptr<PieceReader> reader = make_reader();
                   reader->start(true);
                   all([&](const Record& record) {
                     reader->take(record);
                     reader->finish();
                     reader->start(false);
                   });
                 }});
}

}  // namespace assay
