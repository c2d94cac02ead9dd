#include "corpus/formats/records.h"

#include <gmock/gmock.h>

#include "support/text/text.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

struct Rows {
  Texts rows;  // "name=value|name=value", without the empty fields.
  std::vector<std::size_t> lines;
  Texts notices;
};

Rows read(std::string_view content, const std::string& file = "in", const Limits& limits = {}) {
  Rows result;
  const RecordOptions options{{"text", "label", "id"}, limits, [&](const std::string& notice) {
                                result.notices.push_back(notice);
                              }};
  read_records(memory_bytes(content), file, options, [&](const Record& record) {
    Texts fields;
    for (const Field& field : record.fields) {
      if (field.type == Field::Type::null) continue;
      fields.push_back(column_key(field.name) + "=" + std::string(field.value));
    }
    result.rows.push_back(join(fields, "|"));
    result.lines.push_back(record.line);
  });
  return result;
}

std::string refusal(std::string_view content, const std::string& file = "in",
                    const Limits& limits = {}) {
  return error_of([&] { read(content, file, limits); });
}

TEST(Records, AreTheSameInEveryFormWhateverTheFileIsCalled) {
  for (
      const char* content : {
          "text,label\n\"a, b\",x\nc,y\n",
          "Text;LABEL\r\na, b;x\r\nc;y",
          "text\tlabel\ra, b\tx\rc\ty\r",
          "text|label\na, b|x\nc|y\n",
          "sep=:\ntext:label\na, b:x\nc:y\n",
          "\xEF\xBB\xBF\"text\",\"label\"\n\"a, b\",\"x\"\n\"c\",\"y\"\n",
          "text, label\n\"a, b\", x\nc, \"y\"\n",
          "Tickets, May; all teams\n\ntext,label\n\"a, b\",x\n,\n \nc,y\n\n",
          "Exported,today\ntext,label\n\"a, b\",x\nc,y\n",
          "Tickets;;\n;;\n;text;label\n0;a, b;x\n1;;\n2;c;y\n",
          "Unnamed: 0,text,label,,\n0,\"a, b\",x,,\n1,c,y\n",
          "text,label\n\"a, b\",x,\n\xEF\xBB\xBFtext,label\nc,y\n",
          "|text|label|\n|---|---|\n|a, b|x|\n|c|y|\n",
          "{\"text\":\"a, b\",\"label\":\"x\"}\n\n{}\n\uFEFF{\"text\":\"c\",\"label\":\"y\"} ",
          "{\n \"text\":\"a, b\",\n \"label\":\"x\"\n}\n{\n \"text\":\"c\",\"label\":\"y\"}\n",
          R"( [{"text":"a, b","label":"x"}, {"text":"c","label":"y","n":NaN}] )",
          R"({"v":{"cases":1},"cases":[{"text":"a, b","label":"x"},{"text":"c","label":"y"}],"z":1})",
      }) {
    for (const char* file : {"in", "in.csv", "in.json"}) {
      EXPECT_THAT(read(content, file).rows, ElementsAre("text=a, b|label=x", "text=c|label=y"))
          << content;
    }
  }
}

TEST(Records, KnowTheirLines) {
  EXPECT_THAT(read("Title\ntext,label\n\"a\r\nb\",x\n\nc,y").lines, ElementsAre(3, 6));
  EXPECT_THAT(read("\n{\"a\":1}\n\n{\"a\":2}").lines, ElementsAre(2, 4));
  EXPECT_THAT(read("[\n{\"a\":\n1},\n{\"a\":2}]").lines, ElementsAre(2, 4));
}

TEST(Records, MayBeLongerThanAnyBuffer) {
  const std::string text(1'500'000, 'x');
  const Texts rows{"text=" + text + "|label=a", "text=b|label=c"};
  const std::string first = R"({"text":")" + text + R"(","label":"a"})";
  const std::string second = R"({"text":"b","label":"c"})";
  EXPECT_TRUE(read("text,label\n\"" + text + "\",a\nb,c").rows == rows);
  EXPECT_TRUE(read(first + "\n" + second).rows == rows);
  EXPECT_TRUE(read("[" + first + "," + second + "]").rows == rows);
}

TEST(Table, DoesNotTakeDataForItsHeader) {
  EXPECT_THAT(read("what,kind\na,b\nc,text\n").rows,
              ElementsAre("what=a|kind=b", "what=c|kind=text"));
  EXPECT_THAT(read("text,kind\na,b\nid,label\n").lines, ElementsAre(2, 3));
  EXPECT_THAT(read("what;p\na;0,5\nb;0,25\n").rows, ElementsAre("what=a|p=0,5", "what=b|p=0,25"));
}

TEST(Table, UndoesEscapedQuotesAndKeepsStrayOnes) {
  EXPECT_THAT(read(R"(text,label
"say ""hi""","""x"""
5" disk,x
"Hi" she said,x
"say \"hi\" now",x
"C:\",x)")
                  .rows,
              ElementsAre(R"(text=say "hi"|label="x")", R"(text=5" disk|label=x)",
                          R"(text="Hi" she said|label=x)", R"(text=say "hi" now|label=x)",
                          R"(text=C:\|label=x)"));
}

TEST(Table, LosesNoRowBetweenStrayQuotesInTsv) {
  EXPECT_THAT(
      read("text\tlabel\n\"a\tx\nb\ty\nc\"\tz\n\"d\tx\n").rows,
      ElementsAre("text=\"a|label=x", "text=b|label=y", "text=c\"|label=z", "text=\"d|label=x"));
  EXPECT_THAT(read("label\ttext\nx\t\"Error\n\tat Main\"\n").rows,
              ElementsAre("label=x|text=Error\n\tat Main"));
  EXPECT_THAT(read("text\tlabel\n\"a\t\nb\"\tx\n").rows, ElementsAre("text=a\t\nb|label=x"));
}

TEST(Table, RefusesBrokenRowsByLine) {
  EXPECT_THAT(refusal("text,label\na,x\nb, c,y\n"), HasSubstr("in:3: this row has 3 cells"));
  EXPECT_THAT(refusal("text,label\na\nb,y\n"), HasSubstr("in:2: this row has 1 cell,"));
  EXPECT_THAT(refusal("text,label\na,x\n\"b,y\nc,z\n"), HasSubstr("in:3: a quote opens"));
  EXPECT_THAT(refusal("text,label\n\"b,y\n\"c\",z\n"), HasSubstr("in:2: a quote opens"));
}

TEST(Table, RefusesARepeatedNameOnlyIfItMatters) {
  EXPECT_THAT(refusal("text,label,Label\na,b,c\n"), HasSubstr("in:1: two columns are called"));
  EXPECT_THAT(read("text,x,x\na,b,c\n").rows, ElementsAre("text=a|x=b|x_(2)=c"));
}

TEST(JsonRecords, KeepTheSpellingOfOtherValues) {
  EXPECT_THAT(read(R"({"a":1.50 ,"b":true,"c":[1, {"d":[]}] ,"e":{},"f":"\u00e9\ud83d"})").rows,
              ElementsAre("a=1.50|b=true|c=[1, {\"d\":[]}]|e={}|f=é\uFFFD"));
}

TEST(JsonRecords, RefuseBrokenRowsByLine) {
  for (const char* row : {R"({"a":1)", R"({"a":tru})", R"({"a":[1,,2]})", R"({"a":{"b" 1}})",
                          R"({"a":1} {"a":2})", R"({"a":"b)", R"({"a":1x})", R"({"a":1}})",
                          R"({"a":[1})", R"({"a":})", "{'a':1}", "[1]", "oops"}) {
    EXPECT_THAT(refusal("{\"a\":1}\n"s + row + "\n{\"a\":1}\n"), HasSubstr("in:2: ")) << row;
  }
  EXPECT_THAT(refusal("{\"a\":1\n{\"a\":1}\n"), HasSubstr("in:1: "));
  EXPECT_THAT(refusal("// rows\n[\n {\"a\":1}]", "in.json"), HasSubstr("in.json:1: "));
  EXPECT_THAT(refusal("oops\n{\"a\":1}\n", "in.jsonl"), HasSubstr("in.jsonl:1: "));
  EXPECT_THAT(refusal("[{\"a\":1},\n{\"a\":1}"), HasSubstr("in:2: not valid JSON: the file ends"));
  EXPECT_THAT(refusal("[{\"a\":1}]\n{\"a\":1}"), HasSubstr("in:2: not valid JSON: more follows"));
  EXPECT_THAT(refusal(R"({"cases":[{"a":1}],"data":[{"a":2}]})"), HasSubstr("second list"));
}

TEST(Records, RefuseWhatIsNotText) {
  EXPECT_THAT(refusal("PK\x03\x04\x14\0"s), HasSubstr("cut short"));
  EXPECT_THAT(refusal("PAR1\x15\x04"), HasSubstr("Parquet"));
  EXPECT_THAT(refusal("\x7F\x45LF\x02\x01\x01\0\0\0\0"s), HasSubstr("binary"));
  EXPECT_THAT(read("").rows, IsEmpty());
}

TEST(Records, NameTheFlagOfEachLimit) {
  const std::string text(400'000, 'x');
  for (const std::string& content :
       {"text,label\n" + text + ",a\n", "label\ttext\na\t\"b\nc\n" + text + "\"\n",
        R"({"text":")" + text + "\"}\n", R"([{"text":")" + text + "\"}]"}) {
    EXPECT_THAT(refusal(content, "in", {.case_bytes = 1000}), HasSubstr("--max-case-size"));
  }
  const auto nested = [](std::size_t depth) {
    return "{\"a\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_EQ(read(nested(200)).rows.size(), 1);
  EXPECT_THAT(refusal(nested(201)), HasSubstr("--max-nesting"));
  EXPECT_EQ(read(nested(100'000), "in", {.nesting = 100'000}).rows.size(), 1);
  EXPECT_THAT(refusal(nested(1001), "in", {.nesting = 1000}), HasSubstr("--max-nesting"));
}

Field cell(std::string_view value) { return {"cell", Field::Type::text, value}; }

TEST(FieldValues, NumbersTakeEitherDecimalMark) {
  for (const char* half : {"0.5", " 0,5", "50%", "50,0 %", "5E-1", "5,0E-01"}) {
    EXPECT_EQ(number_in(cell(half)), 0.5) << half;
  }
  EXPECT_EQ(number_in(cell("1.234,5")), 1234.5);
  EXPECT_EQ(number_in(cell("\u22121\u00A0234,5")), -1234.5);
  EXPECT_EQ(number_in(cell("1,234,567")), 1234567);
  for (const char* other : {"", "high", "1,2,3", "1 2", "1.2.2024", "nan", "%"}) {
    EXPECT_EQ(number_in(cell(other)), std::nullopt) << other;
  }
}

TEST(FieldValues, ListsAndObjectsMayBeSpelledAsJsonOrPython) {
  EXPECT_THAT(texts_in(cell(R"(["a", 1])"), {}), ElementsAre("a", "1"));
  EXPECT_THAT(texts_in(cell(R"(['a "b"', "it's", 'c\'d'])"), {}),
              ElementsAre("a \"b\"", "it's", "c'd"));
  EXPECT_THAT(texts_in(cell("[ERROR] failed [main]"), {}), ElementsAre("[ERROR] failed [main]"));
  Texts members;
  EXPECT_TRUE(members_in(cell("{'a': 0.5, 'b': None}"), [&](const Field& member) {
    members.push_back(std::string(member.name) + "=" + std::string(member.value));
  }));
  EXPECT_THAT(members, ElementsAre("a=0.5", "b="));
}

}  // namespace
}  // namespace assay
