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

std::string drain(std::unique_ptr<ByteSource> bytes, const std::string& encoding, TextKind kind) {
  const auto source =
      unify_line_ends(decode_text(std::move(bytes), "in", kind, {.encoding = encoding}));
  std::string text;
  std::array<char, 7> block{};
  while (const std::size_t got = source->read(block)) text.append(block.data(), got);
  return text;
}

std::string decoded(const std::string& bytes, const std::string& encoding = "UTF-8",
                    TextKind kind = TextKind::data) {
  std::string text = drain(memory_bytes(bytes), encoding, kind);
  EXPECT_EQ(drain(std::make_unique<Trickle>(bytes), encoding, kind), text);
  return text;
}

TEST(Decoding, ReadsTheEncodingThatIsNamed) {
  EXPECT_EQ(decoded("\xEF\xBB\xBF\x61\xC3\xA9\xF0\x9F\x98\x80"), "aé😀");
  EXPECT_EQ(decoded("\xFE\xFF\0a\0\xE9\xD8\x3D\xDE\0"s, "utf-16"), "aé😀");
  EXPECT_EQ(decoded("\xFF\xFE\x61\0\xE9\0"s, "utf_16_le"), "aé");
  EXPECT_EQ(decoded("\xE4\xE0", "windows-1251"), "да");
  EXPECT_EQ(decoded("\x93\xFA\x96\x7B", "shift_jis"), "日本");
  EXPECT_EQ(decoded("caf\xE9", "latin-1"), "café");
  EXPECT_EQ(decoded("\xC3\xA9", "latin-1", TextKind::settings), "é");
  EXPECT_THAT(error_of([] { decoded("", "klingon"); }), HasSubstr("unknown encoding"));
}

TEST(Decoding, RefusesBytesThatDoNotDecodeByTheirLineHoweverLate) {
  for (const char* fault :
       {"\xE9 and on", "\xC1\xBF", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_THAT(
        error_of([&] { decoded(std::string(200'000, '\n') + "caf" + fault); }),
        testing::AllOf(HasSubstr("in:200001: the text is not UTF-8"), HasSubstr("--encoding")));
  }
}

TEST(Decoding, InALogMarksThemAndKeepsCharactersThatStraddleBlocks) {
  std::string text;
  for (int i = 0; i < 30'000; ++i) text += "語é";
  EXPECT_EQ(decoded("\xE9 " + text + "\0\xE2"s, "UTF-8", TextKind::log),
            "\uFFFD " + text + "\0\uFFFD"s);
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
