#include "support/io/byte_source.h"

#include <gmock/gmock.h>

#include <array>

#include "tests/kit/scratch.h"

namespace assay {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// printf 'hello\n' | gzip -n
const std::string hello_gzipped =
    "\x1F\x8B\x08\0\0\0\0\0\0\x03\xCB\x48\xCD\xC9\xC9\xE7\x02\0\x20\x30\x3A\x36\x06\0\0\0"s;

// Gives one byte a read, as a slow pipe may.
class Trickle final : public ByteSource {
 public:
  explicit Trickle(std::string_view bytes) : bytes_(memory_bytes(bytes)) {}
  std::size_t read(std::span<char> buffer) override { return bytes_->read(buffer.first(1)); }

 private:
  std::unique_ptr<ByteSource> bytes_;
};

std::string drain(std::unique_ptr<ByteSource> bytes) {
  const auto source = unify_line_ends(decode_text(std::move(bytes)));
  std::string text;
  std::array<char, 7> block{};
  while (const std::size_t got = source->read(block)) text.append(block.data(), got);
  return text;
}

std::string decoded(const std::string& bytes) {
  std::string text = drain(memory_bytes(bytes));
  EXPECT_EQ(drain(std::make_unique<Trickle>(bytes)), text);
  return text;
}

TEST(Decoding, ReadsEveryUnicodeFormWithOrWithoutItsMark) {
  for (const std::string& bytes : {
           "ab\xC3\xA9\xF0\x9F\x98\x80"s,
           "\xEF\xBB\xBF\x61\x62\xC3\xA9\xF0\x9F\x98\x80"s,
           "\xFF\xFE\x61\0b\0\xE9\0\x3D\xD8\0\xDE"s,
           "\xFE\xFF\0a\0b\0\xE9\xD8\x3D\xDE\0"s,
           "a\0b\0\xE9\0\x3D\xD8\0\xDE"s,
           "\0a\0b\0\xE9\xD8\x3D\xDE\0"s,
           "\xFF\xFE\0\0a\0\0\0b\0\0\0\xE9\0\0\0\0\xF6\x01\0"s,
       }) {
    EXPECT_EQ(decoded(bytes), "abé😀");
  }
}

TEST(Decoding, ReadsWindows1252HoweverLateItShows) {
  const std::string start(200'000, 'x');
  EXPECT_EQ(decoded(start + "\x93\x80 caf\xE9\x94 \xE9"), start + "“€ café” é");
}

TEST(Decoding, KeepsCharactersThatStraddleBlocks) {
  std::string text;
  for (int i = 0; i < 30'000; ++i) text += "語é";
  EXPECT_EQ(decoded("\xE9 " + text), "é " + text);
}

TEST(Decoding, ReplacesHalfAPairAndKeepsAStrayNul) {
  EXPECT_EQ(decoded("\xFF\xFE\x3D\xD8x\0y"s), "\uFFFDx\uFFFD");
  EXPECT_EQ(decoded("a log\0 line"s), "a log\0 line"s);
  EXPECT_EQ(decoded(""), "");
}

TEST(Decoding, UnifiesLineEnds) { EXPECT_EQ(decoded("a\r\nb\rc\n\r\r\n"), "a\nb\nc\n\n\n"); }

TEST(Gzip, UnpacksEveryMemberWhateverTheFileIsCalled) {
  const Scratch scratch;
  EXPECT_EQ(read_text(scratch.write("a.txt", hello_gzipped + hello_gzipped + "\0\0"s)),
            "hello\nhello\n");
}

TEST(Gzip, RefusesAFileCutShortOrDamaged) {
  const Scratch scratch;
  EXPECT_THAT(error_of([&] { read_text(scratch.write("a.gz", hello_gzipped.substr(0, 20))); }),
              HasSubstr("a.gz: the gzip data is cut short"));
  EXPECT_THAT(error_of([&] { read_text(scratch.write("a.gz", hello_gzipped + "junk")); }),
              HasSubstr("damaged"));
}

TEST(ReadText, NamesTheFlagOfEachLimit) {
  const Scratch scratch;
  const Path path = scratch.write("a.gz", hello_gzipped);
  EXPECT_EQ(read_text(path, {.case_bytes = 6, .archive_bytes = 6}), "hello\n");
  EXPECT_THAT(error_of([&] { read_text(path, {.case_bytes = 5}); }), HasSubstr("--max-case-size"));
  EXPECT_THAT(error_of([&] { read_text(path, {.archive_bytes = 5}); }),
              HasSubstr("--max-archive-size"));
}

}  // namespace
}  // namespace assay
