#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "corpus/formats/write_corpus.h"
#include "corpus/partition.h"
#include "support/text/text.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

class CaseMaker {
 public:
  explicit CaseMaker(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t end) { return random_() % end; }

  // Made of what troubles tables.
  std::string text() {
    static const std::vector<std::string> pieces{
        "a", "é", "日本", " ",  ",", ";", "\t",   "|",  "\"",    "\\", "'",  "\n", "\r",  "\r\n",
        "=", "+", "-",    "@x", "[", "]", "{\"a", "12", "label", "''", "'=", "NA", "\\\""};
    std::string text;
    for (std::size_t left = below(7); left > 0; --left) text += pieces[below(pieces.size())];
    return text;
  }

  // The reader trims names, and takes an empty one for none.
  std::string name() {
    const std::string name(trim(text()));
    return name.empty() ? "n" : name;
  }

  Case make(std::size_t number) {
    static const std::vector<std::string> slices{
        "team", "Team", "category", "expected", "text",       "file",         "body",
        "time", "=sum", "slices",   "path",     "features.x", "assay_restore"};
    static const std::vector<std::string> labels{"a", "=b", "01", "[d, e]", "'f"};
    static const std::vector<double> times{0, -3, 0.1, 1717113600, 1717113600.25, 1e300};
    Case item{.id = fmt::format("{}#{}", name(), number),
              .text = text(),
              .label = labels[below(labels.size())],
              .group = below(2) == 0 ? "" : name() + "g",
              .split = static_cast<Split>(below(4)),
              .note = below(2) == 0 ? "" : name(),
              .must_pass = below(4) == 0};
    if (below(2) == 0) item.time = times[below(times.size())];
    for (std::size_t left = below(3); left > 0; --left) {
      item.evidence.push_back(text());
      item.slices[below(4) == 0 ? name() : slices[below(slices.size())]] = name();
      item.features[below(8) == 0 ? text() : "retries"] = times[below(times.size())] / 7;
    }
    return item;
  }

 private:
  std::mt19937_64 random_;
};

auto fields_of(const Case& item) {
  return std::tie(item.id, item.text, item.label, item.group, item.time, item.split, item.evidence,
                  item.note, item.must_pass, item.features, item.slices);
}

TEST(WriteCorpus, AnyCaseReadsBackTheSameInEveryFormat) {
  const Scratch scratch;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CaseMaker maker(seed);
    Corpus corpus;
    for (std::size_t left = 1 + maker.below(8); left > 0; --left)
      corpus.cases.push_back(maker.make(left));
    for (const char* name : {"c.jsonl", "c.json", "c.csv", "c.tsv", "c.csv.gz"}) {
      write_corpus(every_case(corpus), scratch.path() / name);
      SCOPED_TRACE(fmt::format("seed {}, {}:\n{}", seed, name, scratch.read(name)));
      const Corpus again = read_corpus(scratch.path() / name, {});
      ASSERT_EQ(again.cases.size(), corpus.cases.size());
      for (std::size_t at = 0; at < again.cases.size(); ++at) {
        ASSERT_EQ(fields_of(again.cases[at]), fields_of(corpus.cases[at]));
      }
    }
  }
}

TEST(WriteCorpus, AFormulaIsGuardedButAStrangersApostropheIsLeftAlone) {
  const Scratch scratch;
  const Corpus corpus{
      "c", {{.id = "1", .text = "=1+1", .label = "a"}, {.id = "2", .text = "'=2", .label = "a"}}};
  write_corpus(every_case(corpus), scratch.path() / "c.csv");
  EXPECT_EQ(scratch.read("c.csv"),
            "id,text,label,assay_restore\n1,'=1+1,a,\"{\"\"apostrophes\"\": true}\"\n2,'=2,a,\n");
  EXPECT_EQ(read_corpus(scratch.write("o.csv", "text,label\n'=1+1,a\n"), {}).cases[0].text,
            "'=1+1");
}

TEST(WriteCorpus, TheRestoreColumnIsKnownInAnyLetterCase) {
  const Scratch scratch;
  const Path file =
      scratch.write("c.csv", "Text,Label,Assay Restore\n'=1,a,{\"apostrophes\": true}\n");
  EXPECT_EQ(read_corpus(file, {}).cases[0].text, "=1");
}

TEST(WriteCorpus, ATextThatLooksLikeRowsStaysOneCaseOfATsv) {
  const Scratch scratch;
  const Corpus corpus{"c", {{.id = "1", .text = "a\tb\nc\td", .label = "x"}}};
  write_corpus(every_case(corpus), scratch.path() / "c.tsv");
  EXPECT_EQ(read_corpus(scratch.path() / "c.tsv", {}).cases.at(0).text, "a\tb\nc\td");
}

std::map<std::string, Split> sides_by_id(const Cases& cases, HeldOutSizes sizes,
                                         std::uint64_t seed) {
  const std::vector<Cases> sets = bonded_sets(cases);
  const std::vector<Split> sides = stratified_sides(sets, sizes, seed);
  std::map<std::string, Split> by_id;
  for (std::size_t at = 0; at < sets.size(); ++at) {
    for (const Case* item : sets[at]) by_id[item->id] = sides[at];
  }
  return by_id;
}

TEST(Partition, KeepsGroupsAndTextsWholeWhateverTheOrderOfRows) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    CaseMaker maker(seed);
    Corpus corpus;
    for (int at = 0; at < 200; ++at) {
      corpus.cases.push_back({.id = std::to_string(at),
                              .text = std::to_string(maker.below(600)),
                              .label = std::to_string(maker.below(4)),
                              .group = maker.below(3) == 0 ? std::to_string(maker.below(50)) : ""});
    }
    const auto sides = sides_by_id(every_case(corpus), {20, 40}, seed);
    EXPECT_EQ(sides, sides_by_id(shuffled(every_case(corpus), 9), {20, 40}, seed));
    EXPECT_NE(sides, sides_by_id(every_case(corpus), {20, 40}, seed + 1));
    std::map<std::string, std::set<Split>> met;
    std::map<Split, int> sizes;
    for (const Case& item : corpus.cases) {
      ++sizes[sides.at(item.id)];
      met["text " + item.text].insert(sides.at(item.id));
      if (!item.group.empty()) met["group " + item.group].insert(sides.at(item.id));
    }
    for (const auto& [what, where] : met) EXPECT_EQ(where.size(), 1) << what;
    EXPECT_NEAR(sizes[Split::test], 40, 2);
    EXPECT_NEAR(sizes[Split::validation], 20, 2);
  }
}

TEST(Partition, ALabelOfTwoLargeGroupsIsOnBothSides) {
  Corpus corpus;
  for (int at = 0; at < 112; ++at) {
    corpus.cases.push_back({.id = std::to_string(at),
                            .text = std::to_string(at),
                            .label = at < 12 ? "rare" : "common",
                            .group = at < 12 ? std::to_string(at / 6) : ""});
  }
  const auto sides = sides_by_id(every_case(corpus), {.test = 22}, 0);
  EXPECT_NE(sides.at("0"), sides.at("6"));
}

}  // namespace
}  // namespace assay
