#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::HasSubstr;

std::string refusal_of(const Program& assay, const Arguments& arguments) {
  const Finished finished = assay.run(arguments);
  return finished.status == 2 ? finished.err : "not refused";
}

TEST(CorpusSplit, SharesAndCountsAreMetInEachLabelAndEvalReadsTheFolder) {
  const Program assay;
  assay.write_rows("c.jsonl", tickets(90));
  const Json split = assay.json({"corpus", "split", "c.jsonl", "--test", "20%", "--validation", "9",
                                 "-o", "parts", "--format", "csv"});
  EXPECT_EQ(split["labels"]["refund"], Json({{"train", 21}, {"validation", 3}, {"test", 6}}));
  EXPECT_EQ(split["files"], Json({"parts/train.csv", "parts/validation.csv", "parts/test.csv"}));
  EXPECT_EQ(assay.only_run({"eval", "parts", "-c", "majority"})["n"], 18);
}

TEST(CorpusSplit, NeverWritesOverItsInputOrLeavesAStalePart) {
  const Program assay;
  assay.write_rows("d/train.jsonl", tickets(30));
  const std::string before = assay.read("d/train.jsonl");
  std::filesystem::create_symlink("d/train.jsonl", assay.path() / "link.jsonl");
  for (const char* input : {"d", "d/train.jsonl"}) {
    for (const char* output : {"d", "d/../d/train.jsonl", "link.jsonl"}) {
      EXPECT_THAT(refusal_of(assay, {"corpus", "split", input, "-o", output, "--force"}),
                  testing::ContainsRegex("never written over|inside the corpus"));
    }
  }
  EXPECT_THAT(refusal_of(assay, {"corpus", "split", "d", "-o", "d/cases.csv"}),
              HasSubstr("inside"));
  EXPECT_EQ(assay.read("d/train.jsonl"), before);
  assay.json({"corpus", "split", "d", "--validation", "0.1", "-o", "out"});
  EXPECT_THAT(refusal_of(assay, {"corpus", "split", "d", "-o", "out"}), HasSubstr("--force"));
  assay.json({"corpus", "split", "d", "-o", "out", "--force"});
  EXPECT_FALSE(std::filesystem::exists(assay.path() / "out/validation.jsonl"));
}

TEST(CorpusSplit, WarnsOfALabelThatCannotBeSplitAndRefusesWhatLeavesNoTraining) {
  const Program assay;
  Rows rows = tickets(30);
  rows.push_back({{"text", "Same  words"}, {"label", "rare"}});
  rows.push_back({{"text", "same words"}, {"label", "rare"}});
  assay.write_rows("c.jsonl", rows);
  EXPECT_THAT(assay.run({"corpus", "split", "c.jsonl", "-o", "s.csv"}).err,
              HasSubstr("test has no case of: rare"));
  EXPECT_THAT(refusal_of(assay, {"corpus", "split", "c.jsonl", "--test", "32"}),
              HasSubstr("nothing to train on"));
  EXPECT_THAT(refusal_of(assay, {"corpus", "split", "c.jsonl", "--test", "1.5"}),
              HasSubstr("0.2 or 20%"));
}

TEST(CorpusSplit, KeepsNearCopiesOnOneSide) {
  const Program assay;
  Rows rows;
  for (int at = 0; at < 40; ++at) {
    std::string text = at % 2 == 0 ? "" : "again ";
    for (char word = 'a'; word <= 'z'; ++word) text += std::string(at / 2 + 1, word) + "x ";
    rows.push_back({{"text", text}, {"label", at < 20 ? "a" : "b"}});
  }
  assay.json(
      {"corpus", "split", assay.write_rows("c.jsonl", rows), "--test", "0.5", "-o", "s.jsonl"});
  const Json audit = assay.json({"corpus", "audit", "s.jsonl"});
  EXPECT_EQ(audit["duplicates"].size(), 20);
  EXPECT_EQ(audit["leaks"], Json::array());
}

TEST(CorpusSplit, GoesByTimeOrByASlice) {
  const Program assay;
  Rows rows = tickets(60);
  for (int at = 0; at < 60; ++at) {
    rows[at]["time"] = at;
    rows[at]["project"] = fmt::format("p{}", at % 5);
  }
  assay.write_rows("c.jsonl", rows);
  assay.json(
      {"corpus", "split", "c.jsonl", "--split-by", "time", "--validation", "6", "-o", "t.jsonl"});
  for (const Json& row : assay.read_rows("t.jsonl")) {
    const int time = row["time"];
    EXPECT_EQ(row["split"], time >= 48 ? "test" : time >= 42 ? "validation" : "train");
  }
  assay.json({"corpus", "split", "c.jsonl", "--split-by", "project", "-o", "p"});
  std::multiset<std::string> projects;
  for (const Json& row : assay.read_rows("p/test.jsonl"))
    projects.insert(row["project"].get<std::string>());
  ASSERT_EQ(projects.size(), 12);
  EXPECT_EQ(projects.count(*projects.begin()), 12);
}

TEST(CorpusSplit, KeepsATestSplitOnRequestAndWarnsOtherwise) {
  const Program assay;
  assay.write_rows("c.jsonl", tickets(60));
  assay.json({"corpus", "split", "c.jsonl", "-o", "a"});
  assay.json(
      {"corpus", "split", "a", "--keep-test", "--validation", "6", "--seed", "3", "-o", "b"});
  EXPECT_EQ(assay.read("b/test.jsonl"), assay.read("a/test.jsonl"));
  EXPECT_EQ(assay.read_rows("b/validation.jsonl").size(), 6);
  EXPECT_THAT(assay.run({"corpus", "split", "a"}).err, HasSubstr("--keep-test"));
}

TEST(CorpusExport, KeepsColumnsThatClassifiersMayNotSeeAndStillHidesThem) {
  const Program assay;
  assay.write("c.csv", "body,label,label_text,category,team\nhi,0,ham,h,x\nbuy,1,spam,s,x\n");
  assay.json({"corpus", "export", "c.csv", "-o", "e.jsonl"});
  const Json row = assay.read_rows("e.jsonl").at(1);
  EXPECT_EQ(row["withheld.label_text"], "spam");
  EXPECT_EQ(row["withheld.category"], "s");
  EXPECT_EQ(row["team"], "x");
  const Json run = assay.only_run({"eval", "e.jsonl", "-c", "majority"});
  EXPECT_THAT(dump_json(assay.predictions_of(run).at(1)), testing::Not(HasSubstr("spam")));
  assay.json({"corpus", "export", "c.csv", "--label-column", "label_text", "-o", "f.jsonl"});
  EXPECT_EQ(assay.read_rows("f.jsonl").at(1)["label"], "spam");
  EXPECT_EQ(assay.read_rows("f.jsonl").at(1)["withheld.label"], "1");
}

TEST(CorpusExport, FiltersCapsAndSamples) {
  const Program assay;
  Rows rows = tickets(60);
  for (int at = 0; at < 60; ++at) {
    rows[at]["split"] = at < 30 ? "train" : "test";
    rows[at]["team"] = at % 2 == 0 ? "even" : "odd";
    rows[at]["group"] = at / 6;
  }
  assay.write_rows("c.jsonl", rows);
  const auto exported = [&](Arguments flags) {
    flags.insert(flags.begin(), {"corpus", "export", "c.jsonl", "-o", "e.jsonl"});
    return assay.json(flags);
  };
  EXPECT_EQ(exported({"--split", "test", "--label", "Refund", "--where", "team=odd"})["labels"],
            Json({{"refund", {{"test", 5}}}}));
  EXPECT_EQ(exported({"--per-label", "4"})["cases"], 12);
  EXPECT_EQ(exported({"--limit", "13"})["cases"], 13);
  EXPECT_EQ(exported({"--limit", "13", "--whole-groups"})["cases"], 12);
  EXPECT_THAT(refusal_of(assay, {"corpus", "export", "c.jsonl", "--label", "refnud"}),
              HasSubstr("refund"));
  EXPECT_THAT(refusal_of(assay, {"corpus", "export", "c.jsonl", "-o", "c.xlsx"}),
              HasSubstr(".csv"));
}

TEST(CorpusExport, ALogInAFileGivesTheSameExcerptAfterATripThroughCsv) {
  const Program assay;
  std::string log = "fetch 10%\rfetch 100%\r\n";
  for (int at = 0; at < 3000; ++at) log += fmt::format("ok {}\n", std::string(1 + at % 40, 'x'));
  assay.write("c/1.log", log + "error: connection timed out\n");
  assay.write_rows("c/cases.jsonl",
                   {{{"id", "a"}, {"file", "1.log"}, {"label", "network_timeout"}}});
  assay.json({"corpus", "export", "c", "-o", "e.csv.gz"});
  EXPECT_THAT(
      Json::parse(assay.run({"corpus", "export", "e.csv.gz"}).out)["text"].get<std::string>(),
      testing::StartsWith(log));
  const Json shown =
      assay.predictions_of(assay.only_run({"eval", "c", "-c", "regex"})).at(0)["text"];
  EXPECT_EQ(Json::parse(assay.run({"corpus", "export", "e.csv.gz", "--prepared"}).out)["text"],
            shown);
}

TEST(CorpusExport, ABuiltInCorpusSurvivesAPipeOfCsv) {
  const Program assay;
  const std::string direct = assay.run({"corpus", "export", "ci-failures-v3"}).out;
  assay.write("c.csv", assay.run({"corpus", "export", "ci-failures-v3", "--format", "csv"}).out);
  EXPECT_GT(direct.size(), 1000);
  EXPECT_TRUE(assay.run({"corpus", "export", "-"}, assay.read("c.csv")).out == direct);
}

TEST(Corrections, ChangeACopyBeforeTheFiltersAndAreCounted) {
  const Program assay;
  Rows rows = tickets(6);
  for (int at = 0; at < 6; ++at) rows[at]["split"] = at < 3 ? "train" : "test";
  const std::string source = assay.read(assay.write_rows("c.jsonl", rows));
  assay.write_rows("a.jsonl",
                   {{{"id", "t0"}, {"label", "REFUND"}, {"was", "Billing"}, {"note", "why"}},
                    {{"id", "t2"}, {"label", "refund"}, {"was", "billing"}}});
  assay.write("b.csv", "ID;Was;Label\r\nt3;billing;refund\r\nt0;billing;refund\r\n");
  const Finished finished =
      assay.run({"corpus", "export", "c.jsonl", "--corrections", "a.jsonl", "--corrections",
                 "b.csv", "--label", "refund", "-o", "out.jsonl", "--json"});
  EXPECT_EQ(Json::parse(finished.out)["corrections"],
            Json::parse(R"({"changed": 2, "changed_in_test": 1, "already_right": 1,
                            "changes": [{"from": "billing", "to": "refund", "count": 2}]})"));
  EXPECT_THAT(finished.err, HasSubstr("1 label changed in the test split"));
  const Rows copy = assay.read_rows("out.jsonl");
  ASSERT_EQ(copy.size(), 4);
  EXPECT_EQ(copy[0]["label"], "refund");
  EXPECT_EQ(copy[0]["note"], "why");
  EXPECT_EQ(assay.read("c.jsonl"), source);
  const Finished piped = assay.run({"corpus", "export", "--corrections", "a.jsonl", "c.jsonl"});
  EXPECT_THAT(piped.err, HasSubstr("billing -> refund (1)"));
  EXPECT_THAT(piped.err, testing::Not(HasSubstr("old scores")));
}

TEST(Corrections, ThatAreStaleUnknownOrAtOddsWriteNothing) {
  const Program assay;
  assay.write_rows("c.jsonl", tickets(6));
  const auto refused = [&](const std::string& rows, const char* output = "out.csv") {
    assay.write("fix.csv", "id,label,was\nt0,refund,billing\n" + rows);
    return refusal_of(assay,
                      {"corpus", "export", "c.jsonl", "--corrections", "fix.csv", "-o", output});
  };
  EXPECT_THAT(refused("t1,refund,billing\n"),
              HasSubstr(R"(fix.csv:3: case "t1" has the label "delivery")"));
  EXPECT_THAT(refused("t9,refund,billing\n"), HasSubstr(R"(no case with the id "t9")"));
  EXPECT_THAT(refused("t0,delivery,billing\n"), HasSubstr("at fix.csv:2"));
  EXPECT_THAT(refused("t1,,delivery\n"), HasSubstr(R"(fix.csv:3: the correction has no "label")"));
  EXPECT_THAT(refused("", "fix.csv"), HasSubstr("never written over"));
  EXPECT_FALSE(std::filesystem::exists(assay.path() / "out.csv"));
}

TEST(Corrections, WarnOfANewLabelAndOfAColumnThatKeepsTheOldOne) {
  const Program assay;
  assay.write("c.csv", "id,text,label,gold\n1,a,billing,0\n2,b,refund,1\n");
  assay.write("fix.csv", "id,label\n1,refnud\n2,Refnud\n");
  const Finished finished =
      assay.run({"corpus", "export", "c.csv", "--corrections", "fix.csv", "--prepared"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr(R"(did you mean "refund"?)"));
  EXPECT_THAT(finished.err, HasSubstr("refund -> refnud"));
  EXPECT_THAT(finished.err, HasSubstr("the old one: gold"));
  EXPECT_THAT(finished.err, HasSubstr(R"(2 corrections without "was")"));
}

TEST(Corrections, FindCasesByTheIdsThatEvalMade) {
  const Program assay;
  Rows texts;
  Rows logs;
  for (int at = 0; at < 12; ++at) {
    const std::string text = fmt::format("2024-01-01T00:00:00Z error: step {} failed\n", at % 10);
    const std::string file = fmt::format("{}.log", at);
    const char* label = at % 3 == 0 ? "a" : "b";
    assay.write(file, text);
    texts.push_back({{"text", text}, {"label", label}});
    logs.push_back({{"file", file}, {"label", label}});
  }
  for (const std::string& corpus :
       {assay.write_rows("texts.jsonl", texts), assay.write_rows("logs.jsonl", logs)}) {
    Rows fixes;
    for (const Json& row : assay.predictions_of(assay.only_run({"eval", corpus, "-c", "majority"})))
      fixes.push_back(
          {{"id", row["id"]}, {"label", row["label"] == "a" ? "b" : "a"}, {"was", row["label"]}});
    assay.json({"corpus", "export", corpus, "--corrections", assay.write_rows("fix.jsonl", fixes),
                "-o", "out.jsonl"});
    const Rows copy = assay.read_rows("out.jsonl");
    ASSERT_EQ(copy.size(), 12);
    for (int at = 0; at < 12; ++at) EXPECT_EQ(copy[at]["label"], at % 3 == 0 ? "b" : "a");
  }
}

}  // namespace
}  // namespace assay
