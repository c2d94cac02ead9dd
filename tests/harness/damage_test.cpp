#include <gmock/gmock.h>

#include "tests/harness/tracking_fixture.h"

namespace assay {
namespace {

using testing::HasSubstr;

class Damage : public Tracking {
 protected:
  // Case n has the gold label n modulo `labels`. `edit` spoils a row that starts out right.
  std::string table(const char* name, int cases, int labels,
                    const std::function<void(int, Json&)>& edit) const {
    Rows rows;
    for (int at = 0; at < cases; ++at) {
      const std::string label = "L" + std::to_string(at % labels);
      edit(at, rows.emplace_back(Json{{"id", at}, {"label", label}, {"predicted", label}}));
    }
    return assay.write_rows(name, rows);
  }

  static void keep(int /*at*/, Json& /*row*/) {}

  std::string reasons(int status, Arguments more = {}) const {
    more.insert(more.begin(), {"gate", "new.jsonl", "--baseline", "old.jsonl"});
    return assay.json(more, status).at("reasons").dump();
  }
};

TEST_F(Damage, ALargeDropThatMayBeChanceIsInconclusiveAndNoBaseline) {
  evaluate({});
  const Path run = evaluate(first(5));
  const Json gate = assay.json(
      {"gate", run, "--baseline", "results", "--junit", "g.xml", "--markdown", "g.md"}, 2);
  EXPECT_EQ(gate["verdict"], "inconclusive");
  EXPECT_EQ(gate["runs"][0]["checks"][0]["cases_needed"], 150);
  EXPECT_EQ(gate["runs"][0]["checks"][0]["repeats_needed"], 2);
  EXPECT_THAT(assay.read("g.xml"),
              HasSubstr("<error message=\"inconclusive: accuracy fell by 5.6"));
  EXPECT_THAT(assay.read("g.md"), HasSubstr("INCONCLUSIVE"));
  assay.json({"gate", evaluate(first(5)), "--baseline", "results"}, 2);
  assay.json({"gate", run, "--baseline", "results", "--margin", "0.06"});
}

TEST_F(Damage, TwoCasesAreNeverInconclusive) {
  table("old.jsonl", 10, 2, keep);
  table("new.jsonl", 10, 2,
        [](int at, Json& row) { row["predicted"] = at < 2 ? "x" : row["label"]; });
  EXPECT_EQ(reasons(0), "[]");
}

TEST_F(Damage, LabelsThatCouldNotFailLeaveAlphaToOneThatDied) {
  // Each other label has a case fixed, so accuracy rises.
  table("old.jsonl", 77 * 7, 77,
        [](int at, Json& row) { row["predicted"] = at > 0 && at < 77 ? "" : row["label"]; });
  table("new.jsonl", 77 * 7, 77,
        [](int at, Json& row) { row["predicted"] = at % 77 == 0 ? "" : row["label"]; });
  EXPECT_THAT(reasons(1), HasSubstr("the recall of L0 fell by 100.0 points (one-sided p 0.0078)"));
}

TEST_F(Damage, MistakesThatAllGoToOneLabelFailTheGateAndShowInCompare) {
  const auto slip = [](int at) { return at % 10 > 0 && at < 30; };
  table("old.jsonl", 300, 10,
        [&](int at, Json& row) { row["predicted"] = slip(at) ? "" : row["label"]; });
  table("new.jsonl", 300, 10,
        [&](int at, Json& row) { row["predicted"] = slip(at) ? "L0" : row["label"]; });
  EXPECT_THAT(reasons(1), HasSubstr("false positives of L0 rose from 0 to 27"));
  EXPECT_EQ(assay.json({"compare", "old.jsonl", "new.jsonl"})["pairs"][0]["damage"][0]["name"],
            "precision:L0");
}

TEST_F(Damage, ARareLabelThatFallsSilentIsInconclusive) {
  table("old.jsonl", 200, 40, keep);
  table("new.jsonl", 200, 40,
        [](int at, Json& row) { row["predicted"] = at % 40 == 7 ? "L0" : row["label"]; });
  EXPECT_THAT(reasons(2), HasSubstr("never answered, in too few cases to rule out chance: L7"));
}

TEST_F(Damage, MistakesMayBecomeAnAnswerThatIsNoGoldLabel) {
  table("old.jsonl", 100, 2,
        [](int at, Json& row) { row["predicted"] = at < 40 ? "L0" : row["label"]; });
  table("new.jsonl", 100, 2, [](int at, Json& row) {
    row["predicted"] = at < 40 && at % 2 == 1 ? "unsure" : row["label"];
  });
  EXPECT_EQ(reasons(0), "[]");
}

TEST_F(Damage, ALabelThatIsFoundAtLastMayHaveFalsePositives) {
  table("old.jsonl", 200, 2,
        [](int at, Json& row) { row["predicted"] = at % 2 == 0 || at < 20 ? "" : "L1"; });
  table("new.jsonl", 200, 2,
        [](int at, Json& row) { row["predicted"] = at < 20 ? "L0" : row["label"]; });
  EXPECT_EQ(reasons(0), "[]");
}

TEST_F(Damage, WorseConfidencesFailButAHairsShiftAndABetterClassifierDoNot) {
  const auto stating = [&](const char* name, int right_of_ten, double confidence) {
    table(name, 1000, 2, [&](int at, Json& row) {
      if (at / 2 % 10 >= right_of_ten) row["predicted"] = "";
      row["confidence"] = confidence;
    });
  };
  stating("old.jsonl", 7, 0.8);
  stating("new.jsonl", 7, 0.99);
  EXPECT_THAT(reasons(1), HasSubstr("the Brier score rose by 0.074"));
  stating("new.jsonl", 7, 0.801);
  EXPECT_EQ(reasons(0), "[]");
  stating("old.jsonl", 1, 0.1);
  stating("new.jsonl", 5, 0.5);
  EXPECT_EQ(reasons(0), "[]");
}

TEST_F(Damage, ABoundOnThePassRateNamesItsCases) {
  assay.write("flaky.json", "[7]");
  const Path run = evaluate({}, {"--repeats", "4"});
  EXPECT_THAT(assay.json({"gate", run, "--min", "pass_rate=0.75"}, 1)["reasons"].dump(),
              HasSubstr("is 0.5, and must be at least 0.75 in each case; the ids under it: t7"));
  assay.json({"gate", run, "--min", "pass_rate=0.5"});
}

TEST_F(Damage, AWinnerByLuckIsExpectedToScoreLessAndAClearOneIsNot) {
  // Each is wrong on cases of its own.
  const auto wrong_on = [&](const char* name, int from, int to) {
    return table(name, 100, 2, [&](int at, Json& row) {
      row["predicted"] = at >= from && at < to ? "" : row["label"];
    });
  };
  const Arguments files{wrong_on("a.jsonl", 0, 19), wrong_on("b.jsonl", 20, 40),
                        wrong_on("c.jsonl", 40, 60)};
  const Json runs = assay.json({"score", files[0], files[1], files[2]})["runs"];
  EXPECT_LT(runs[0]["expected_accuracy"], 0.805);
  EXPECT_TRUE(runs[1]["expected_accuracy"].is_null());
  EXPECT_THAT(assay.run({"compare", files[0], files[1], files[2]}).out,
              HasSubstr("a is the most accurate, at 81.0%, but cannot be told from b, c.\nWinning "
                        "takes some luck"));
  EXPECT_DOUBLE_EQ(
      assay.json({"score", wrong_on("d.jsonl", 20, 22), files[1]})["runs"][0]["expected_accuracy"],
      0.98);
}

}  // namespace
}  // namespace assay
