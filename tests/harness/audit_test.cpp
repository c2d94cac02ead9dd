#include <gmock/gmock.h>

#include <algorithm>

#include "support/random.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::Not;

class CorpusAudit : public testing::Test {
 protected:
  std::string word() {
    std::string letters;
    for (int at = 0; at < 6; ++at) letters += static_cast<char>('g' + random.below(20));
    return letters;
  }

  std::string words(int count) {
    std::string text = word();
    while (--count > 0) text += " " + word();
    return text;
  }

  std::string lines(int count) {
    std::string text;
    while (count-- > 0) text += words(6) + "\n";
    return text;
  }

  // "c0", "c1", ... with unrelated texts and the labels a and b in turn. The last fifth is test.
  Rows unrelated(int count) {
    Rows rows;
    for (int at = 0; at < count; ++at) {
      rows.push_back({{"id", "c" + std::to_string(at)},
                      {"text", words(20)},
                      {"label", at % 2 == 0 ? "a" : "b"},
                      {"split", at < count * 4 / 5 ? "train" : "test"}});
    }
    return rows;
  }

  Json audit(const Rows& rows, int status = 0, Arguments flags = {"--no-model"}) const {
    flags.insert(flags.begin(), {"corpus", "audit", assay.write_rows("c.jsonl", rows)});
    return assay.json(flags, status);
  }

  static std::string text_of(const Json& row) { return row["text"]; }

  Program assay;
  Random random{7};
};

TEST_F(CorpusAudit, FindsDuplicatesConflictsAndEachKindOfLeakInAnyOrderOfRows) {
  Rows rows = unrelated(50);
  rows[2]["text"] = text_of(rows[0]) + " again";
  rows[4]["text"] = "My card is lost.";
  rows[5]["text"] = "my  card is LOST";
  rows[40]["text"] = rows[10]["text"];
  rows[42]["text"] = "so " + text_of(rows[12]);
  rows[14]["group"] = rows[44]["group"] = "g";
  const Json found = audit(rows, 1);
  EXPECT_EQ(found["labels"].dump(), R"({"a":25,"b":25})");
  EXPECT_EQ(found["duplicates"].dump(), R"([["c0","c2"],["c10","c40"],["c12","c42"],["c4","c5"]])");
  EXPECT_EQ(found["conflicts"].dump(), R"([["c4","c5"]])");
  EXPECT_EQ(found["leaks"].dump(), R"([["c10","c40"],["c12","c42"],["c14","c44"]])");
  random.shuffle(rows);
  EXPECT_EQ(audit(rows, 1), found);
  const std::string shown = assay.run({"corpus", "audit", "c.jsonl"}).out;
  EXPECT_THAT(shown.substr(0, shown.find('\n')), HasSubstr("leaks"));
  EXPECT_THAT(shown, HasSubstr("My card is lost."));
  const Finished eval = assay.run({"eval", "c.jsonl", "-c", "majority", "--keep-leaks"});
  EXPECT_EQ(eval.status, 0);
  EXPECT_THAT(eval.err, HasSubstr("leak: 3 of 10"));
}

TEST_F(CorpusAudit, AConflictFailsOnlyWhenStrictAndOtherFeaturesAreNoConflict) {
  Rows rows = unrelated(10);
  rows[1]["text"] = rows[0]["text"];
  EXPECT_EQ(audit(rows)["conflicts"].size(), 1);
  EXPECT_EQ(audit(rows, 1, {"--no-model", "--strict"})["near_conflicts"].size(), 0);
  rows[1]["features"] = {{"reruns", 2}};
  EXPECT_EQ(audit(rows)["conflicts"].size(), 0);
}

TEST_F(CorpusAudit, VariationsInAGroupAndBlankTextsAreNoDuplicates) {
  Rows rows = unrelated(20);
  rows[2]["text"] = text_of(rows[0]) + " again";
  rows[0]["group"] = rows[2]["group"] = "g";
  rows[5]["text"] = "";
  rows[18]["text"] = " ";
  rows[6]["text"] = ":)";
  rows[19]["text"] = ":(";
  const Json found = audit(rows);
  EXPECT_EQ(found["duplicates"].size(), 0);
  EXPECT_EQ(found["empty"].dump(), R"(["c18","c5"])");
}

TEST_F(CorpusAudit, FindsLeaksFromAnotherCorpusInTextWithoutSpaces) {
  assay.write("train.csv",
              "id,text,label\n1,我昨天申请的新银行卡到现在还没有收到请帮我查询一下物流信息,a\n2,"
              "如何修改密码,b\n");
  assay.write("test.csv",
              "id,text,label\n1,如何注销账户,b\n2,"
              "我昨天申请的新银行卡到现在还没有收到请帮我查询一下物流信息吧,a\n");
  const Json found = assay.json({"corpus", "audit", "test.csv", "--train", "train.csv"}, 1);
  EXPECT_EQ(found["cases"], 2);
  EXPECT_EQ(found["leaks"].dump(), R"([["2","train:1"]])");
}

TEST_F(CorpusAudit, SharedBoilerplateIsNoLeakButTheSameLogAtAnotherTimeIs) {
  const std::string set_up = lines(100);
  for (const bool grouped : {false, true}) {
    Rows rows = unrelated(40);
    for (Json& row : rows) {
      row["text"] = set_up + lines(1);
      if (grouped) row.update({{"group", row["id"]}, {"label", "a"}});
    }
    const std::string fault = lines(2);
    rows[0]["text"] = set_up + fault + "2024-01-02T03:04:05.678Z pid 4711 failed after 12 s";
    rows[38]["text"] = set_up + fault + "2025-06-07T08:09:10.111Z pid 815 failed again after 97 s";
    EXPECT_EQ(audit(rows, 1)["leaks"].dump(), R"([["c0","c38"]])");
  }
}

TEST_F(CorpusAudit, ManyNearCopiesAreOneSetAndNotBoilerplate) {
  Rows rows = unrelated(500);
  const std::string common = words(60);
  for (std::size_t at = 0; at < 400; at += 2) rows[at]["text"] = common + " " + words(2);
  const Json duplicates = audit(rows)["duplicates"];
  ASSERT_EQ(duplicates.size(), 1);
  EXPECT_EQ(duplicates[0].size(), 200);
}

TEST_F(CorpusAudit, GiveawaysAreCountedByGroupsAndTestedWithACorrection) {
  Rows rows = unrelated(40);
  EXPECT_EQ(audit(rows)["giveaways"].size(), 0);
  for (std::size_t at = 0; at < 32; at += 2) rows[at]["text"] = text_of(rows[at]) + " ticket";
  const Json found = audit(rows);
  const auto clue = std::ranges::find(
      found["giveaways"], "word", [](const Json& one) { return one["source"].get<std::string>(); });
  ASSERT_NE(clue, found["giveaways"].end());
  EXPECT_EQ((*clue)["clues"].dump(), R"(["ticket"])");
  // C(20, 16) / C(40, 16).
  EXPECT_NEAR((*clue)["p_adjusted"].get<double>() / found["giveaway_tests"].get<double>(),
              4845 / 62852101650.0, 1e-15);
  for (std::size_t at = 0; at < 32; at += 2) rows[at]["group"] = at < 16 ? "g" : "h";
  EXPECT_EQ(audit(rows)["giveaways"].size(), 0);
}

TEST_F(CorpusAudit, IdsPathsSlicesAndFeaturesCanGiveALabelAway) {
  Rows rows;
  for (int at = 0; at < 40; ++at) {
    const std::string name = (at % 2 == 0 ? "net" : "bug") + std::to_string(at);
    assay.write(name + ".txt", words(10));
    rows.push_back({{"id", name},
                    {"file", name + ".txt"},
                    {"label", at % 2 == 0 ? "a" : "b"},
                    {"team", at % 2 == 0 ? "red" : "blue"},
                    {"features", {{"age", at % 2 * 100 + at}}}});
  }
  const Json found = audit(rows);
  std::vector<std::string> clues;
  for (const Json& clue : found["giveaways"]) {
    if (clue["label"] == "a")
      clues.push_back(clue["source"].get<std::string>() + " " +
                      clue["clues"][0].get<std::string>());
  }
  EXPECT_THAT(clues, testing::UnorderedElementsAre("id net", "path net", "slice team=red",
                                                   "feature age ≤ 38"));
}

TEST_F(CorpusAudit, TheIntervalIsThatOfTheTestSplitByGroups) {
  Rows rows = unrelated(200);
  const Json plain = audit(rows)["interval"];
  EXPECT_NEAR(plain["accuracy"]["low"], 0.6524, 1e-4);  // Wilson's, for 32 of 40.
  EXPECT_NEAR(plain["cases_needed"], 1536, 3);          // 1.96² × 0.8 × 0.2 / 0.02².
  for (std::size_t at = 0; at < rows.size(); ++at) rows[at]["group"] = std::to_string(at / 4);
  const Json grouped = audit(rows)["interval"];
  EXPECT_EQ(grouped["units"], 10);
  EXPECT_NEAR(grouped["cases_needed"], 4 * 1536, 20);
}

TEST_F(CorpusAudit, AWrongLabelComesFirstFromFoldsOrFromAStoredRun) {
  Rows rows = unrelated(60);
  for (Json& row : rows) {
    row["text"] = (row["label"] == "a" ? "parcel never arrived " : "charged me twice ") + words(3);
    row.erase("split");
  }
  rows[8]["label"] = "b";
  const Json first = audit(rows, 0, {})["suspect_labels"].at(0);
  EXPECT_EQ(first["id"], "c8");
  EXPECT_EQ(first["suggested"], "a");
  const std::string run = assay.only_run({"eval", "c.jsonl", "-c", "knn:lexical"})["path"];
  const Json stored = audit(rows, 0, {"--predictions", run, "--suspects", "7"})["suspect_labels"];
  ASSERT_EQ(stored.size(), 7);
  EXPECT_EQ(stored[0], first);
}

TEST_F(CorpusAudit, RepeatsAreAveragedAndUselessPredictionsAreRefused) {
  const Rows rows = unrelated(5);
  const auto row = [](const char* id, int repeat, double for_a) {
    return Json{{"id", id},
                {"repeat", repeat},
                {"label", "a"},
                {"predicted", for_a > 0 ? "a" : "b"},
                {"probabilities", {{"A", for_a}, {"b", 1 - for_a}}}};
  };
  assay.write_rows("p.jsonl", {row("c0", 0, 0.5), row("c0", 1, 0)});
  EXPECT_EQ(
      audit(rows, 0, {"--predictions", "p.jsonl"})["suspect_labels"].at(0)["label_probability"],
      0.25);
  assay.write_rows("p.jsonl", {row("other", 0, 0.5)});
  const Finished strange = assay.run({"corpus", "audit", "c.jsonl", "--predictions", "p.jsonl"});
  EXPECT_EQ(strange.status, 2);
  EXPECT_THAT(strange.err, HasSubstr("none of its ids"));
  const char* bare = R"(exec:while read -r line; do echo '{"label":"a"}'; done)";
  EXPECT_THAT(assay.run({"corpus", "audit", "c.jsonl", "-c", bare}).err,
              HasSubstr("no probabilities"));
}

TEST_F(CorpusAudit, TinyCorporaAreAuditedAndTheirTextStaysText) {
  for (int count = 1; count <= 6; ++count)
    EXPECT_EQ(audit(unrelated(count), 0, {})["cases"], count);
  Rows rows = unrelated(2);
  rows[0]["text"] = rows[1]["text"] = "red \x1b[31m alert";
  const Finished shown = assay.run({"corpus", "audit", assay.write_rows("c.jsonl", rows)});
  EXPECT_THAT(shown.out, HasSubstr("alert"));
  EXPECT_THAT(shown.out, Not(HasSubstr("\x1b")));
}

TEST_F(CorpusAudit, TheBuiltInCorpusHasNoLeakAndNoConflict) {
  const Json found = assay.json({"corpus", "audit", "--no-model"});
  EXPECT_EQ(found["leaks"].size(), 0);
  EXPECT_EQ(found["conflicts"].size(), 0);
}

}  // namespace
}  // namespace assay
