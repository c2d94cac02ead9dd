#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "corpus/formats/read_corpus.h"
#include "corpus/formats/records.h"
#include "support/random.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using Row = std::pair<std::string, std::string>;  // Text and label.

std::string any_text() {
  const std::array pieces{"a",  "word", " ",  ",",  ";", "|", "\t", "\n", "\"",  "\"\"",
                          "\\", "é",    "語", "😀", "{", "[", "]",  "}",  "0,5", "text"};
  std::string text;
  for (int left = *rc::gen::inRange(0, 9); left > 0; --left) text += *rc::gen::elementOf(pieces);
  return text;
}

std::string escaped(const std::string& text, bool json) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"') quoted += json ? '\\' : '"';
    if (json && (c == '\\' || c == '\n' || c == '\t')) {
      quoted += c == '\\' ? "\\\\" : c == '\n' ? "\\n" : "\\t";
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string as_table(const std::vector<Row>& rows, char delimiter) {
  const std::string special{delimiter, '"', '\n'};
  std::string table = std::string("text") + delimiter + "label\n";
  for (const auto& [text, label] : rows) {
    table += text.find_first_of(special) == text.npos ? text : escaped(text, false);
    table += delimiter + label + '\n';
  }
  return table;
}

std::string as_json(const std::vector<Row>& rows, const std::string& between) {
  std::string json;
  for (const auto& [text, label] : rows) {
    if (!json.empty()) json += between;
    json += "{\"text\":" + escaped(text, true) + ",\"label\":" + escaped(label, true) + "}";
  }
  return json;
}

std::string in_any_form(const std::vector<Row>& rows) {
  const char form = *rc::gen::element(',', ';', '\t', '|', '{', '[');
  // In TSV such a text can be spelled exactly as two rows with stray quotes are.
  const auto looks_like_rows = [](const Row& row) {
    return row.first.find('\t') < row.first.find('\n') && row.first.find('\n') != row.first.npos;
  };
  RC_PRE(form != '\t' || std::ranges::none_of(rows, looks_like_rows));
  const std::string content = form == '{'   ? as_json(rows, "\n")
                              : form == '[' ? "[" + as_json(rows, ",\n") + "]"
                                            : as_table(rows, form);
  const std::string line_end = *rc::gen::element<std::string>("\n", "\r\n", "\r");
  std::string saved = *rc::gen::element<std::string>("", "\xEF\xBB\xBF");
  for (const char c : content) saved += c == '\n' ? line_end : std::string(1, c);
  return saved;
}

TEST(ReadingProperty, CasesComeBackAsWrittenWithIdsThatIgnoreFormAndOrder) {
  const Scratch scratch;
  EXPECT_TRUE(rc::check([&] {
    std::vector<Row> rows(*rc::gen::inRange(1, 12));
    for (Row& row : rows) row = {any_text(), *rc::gen::element<std::string>("a", "b", "01")};
    const auto ids_after_round_trip = [&] {
      std::vector<Row> read;
      std::vector<Row> ids;
      for (const Case& item : read_corpus(scratch.write("in", in_any_form(rows)), {}).cases) {
        read.emplace_back(item.text, item.label);
        ids.emplace_back(item.id, item.label);
      }
      RC_ASSERT(read == rows);
      std::ranges::sort(ids);
      RC_ASSERT(std::ranges::adjacent_find(ids, {}, &Row::first) == ids.end());
      return ids;
    };
    const std::vector<Row> ids = ids_after_round_trip();
    Random(*rc::gen::arbitrary<std::uint64_t>()).shuffle(rows);
    RC_ASSERT(ids_after_round_trip() == ids);
  }));
}

TEST(ReadingProperty, ADamagedFileIsReadOrRefusedByName) {
  EXPECT_TRUE(rc::check([] {
    std::string content = in_any_form({{any_text(), "a"}, {any_text(), "b"}, {any_text(), "a"}});
    content.replace(*rc::gen::inRange<std::size_t>(0, content.size()), *rc::gen::inRange(0, 9),
                    any_text());
    const std::string error =
        error_of([&] { read_records(memory_bytes(content), "in", {}, [](const Record&) {}); });
    RC_ASSERT(error == "no error" || error.starts_with("in:"));
  }));
}

}  // namespace
}  // namespace assay
