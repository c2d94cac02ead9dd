#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>

#include "corpus/formats/records.h"
#include "support/random.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

std::string spelled_row(const Record& record) {
  std::string row = std::to_string(record.line);
  for (const Field& field : record.fields) row += fmt::format(" {}=<{}>", field.name, field.value);
  return row + "\n";
}

class RowSpeller final : public PieceReader {
 public:
  explicit RowSpeller(std::string& all) : all_(all) {}

  void start(bool /*has_first_row*/) override { own_.clear(); }
  void take(const Record& record) override { own_ += spelled_row(record); }
  void finish() override { all_ += own_; }

 private:
  std::string& all_;
  std::string own_;
};

std::string rough_file(Random& random) {
  constexpr auto forms = std::to_array<std::array<std::string_view, 2>>({
      {"id,text,label\n", "{},\"one\n2,two,x\n\"\"three\"\"\",a\n"},
      {"A title\r\nid;text;label\r\n", "{};plain;b\r\n"},
      {"id\ttext\tlabel\n", "{}\t5\" wide\tc\n"},
      {"", "{{\"id\": {}, \"text\": \"a\\nb\"}}\n"},
  });
  const auto [header, form] = forms[random.below(forms.size())];
  std::string text(header);
  for (std::size_t at = random.below(40); at > 0; --at) text += fmt::format(fmt::runtime(form), at);
  const auto strays =
      std::to_array<std::string_view>({"\"", "\t\"", ",\"", "\n", "\n\n", ",", "}", header});
  for (std::size_t left = random.below(3); left > 0; --left)
    text.insert(random.below(text.size() + 1), strays[random.below(strays.size())]);
  return text;
}

TEST(Pieces, GiveTheRowsNoticesAndErrorsOfReadingInOne) {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const std::string text = rough_file(random);
    const std::size_t piece_bytes = 1 + random.below(200);
    const auto read = [&](bool in_pieces) {
      std::string rows;
      std::string notices;
      const RecordOptions options{{"id", "text", "label"},
                                  {},
                                  [&](const std::string& notice) { notices += notice; },
                                  piece_bytes};
      const std::string fault = error_of([&] {
        if (in_pieces)
          return read_records(memory_bytes(text), "in", options,
                              [&] { return std::make_unique<RowSpeller>(rows); });
        read_records(memory_bytes(text), "in", options,
                     [&](const Record& record) { rows += spelled_row(record); });
      });
      return rows + notices + fault;
    };
    ASSERT_EQ(read(true), read(false)) << text;
  }
}

}  // namespace
}  // namespace assay
