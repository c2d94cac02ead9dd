#include <gmock/gmock.h>

#include "harness/metrics/paired_difference.h"
#include "harness/report/markdown.h"
#include "support/random.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

// Cases "t0", "t1", ..., right where `right` says so.
Rows answers(int count, const std::function<bool(int)>& right) {
  Rows rows = tickets(count);
  for (int at = 0; at < count; ++at)
    rows[at]["predicted"] = right(at) ? rows[at]["label"] : Json("other");
  return rows;
}

Rows all_right(int count) {
  return answers(count, [](int) { return true; });
}

TEST(PairedDifference, EqualsCountingEveryChoiceOfSigns) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::vector<int> gains(1 + random.below(11));
    PairedDifference difference;
    int observed = 0;
    for (int& gain : gains) {
      gain = (static_cast<int>(random.below(7)) - 3) * (seed % 3 == 0 ? 2 : 1);
      difference.add_unit(gain, 6);
      observed += gain;
    }
    double as_low = 0;
    double as_far = 0;
    for (unsigned signs = 0; signs < 1U << gains.size(); ++signs) {
      int sum = 0;
      for (std::size_t at = 0; at < gains.size(); ++at)
        sum += (signs >> at & 1) != 0 ? gains[at] : -gains[at];
      as_low += sum <= observed ? 1 : 0;
      as_far += std::abs(sum) >= std::abs(observed) ? 1 : 0;
    }
    EXPECT_NEAR(difference.p_worse(), as_low / (1U << gains.size()), 1e-12);
    EXPECT_NEAR(difference.p_two_sided(), as_far / (1U << gains.size()), 1e-12);
  }
}

TEST(Holm, EqualsStatsmodels) {
  EXPECT_THAT(holm(std::vector{0.04, 0.01, 0.03, 0.6}),
              Pointwise(DoubleNear(1e-12), {0.09, 0.04, 0.09, 0.6}));
}

TEST(Compare, TwoCasesOfFortyAreNoEvidenceAndItSaysWhatWouldBe) {
  const Program assay;
  assay.write_rows("a.jsonl", answers(40, [](int at) { return at < 31; }));
  assay.write_rows("b.jsonl", answers(40, [](int at) { return at > 1 && at < 35; }));
  const Json pair = assay.json({"compare", "a.jsonl", "b.jsonl"})["pairs"][0];
  EXPECT_EQ(pair["verdict"], "no_evidence");
  EXPECT_NEAR(pair["p_value"], 0.6875, 1e-12);  // SciPy's binomtest(2, 6)
  EXPECT_NEAR(pair["detectable"], 2.8 * std::sqrt(5.9 / 39 / 40), 1e-12);
  EXPECT_EQ(pair["broken_count"], 2);
  EXPECT_THAT(pair["broken"][1]["text"].get<std::string>(), HasSubstr("ticket-1"));
  EXPECT_THAT(assay.run({"compare", "a.jsonl", "b.jsonl"}).out,
              HasSubstr("About 480 cases would settle"));
  EXPECT_THAT(assay.run({"score", "a.jsonl", "b.jsonl"}).out, HasSubstr("a ≈"));
  EXPECT_TRUE(assay.json({"compare", "a.jsonl", "a.jsonl"})["pairs"][0]["detectable"].is_null());
}

TEST(Compare, NamesUnsharedCasesAndChangedGoldLabels) {
  const Program assay;
  Rows later = all_right(12);
  later[0]["label"] = later[0]["predicted"] = "refund";
  const Json pair = assay.json({"compare", assay.write_rows("a.jsonl", all_right(9)),
                                assay.write_rows("b.jsonl", later)})["pairs"][0];
  EXPECT_EQ(pair["n"], 9);
  EXPECT_EQ(pair["cases_only_in_b"], 3);
  EXPECT_EQ(pair["gold_changes"], Json::parse(R"([{"id": "t0", "a": "billing", "b": "refund"}])"));
}

TEST(Compare, PairsFilesWithoutIdsOnlyWhenTheirGoldLabelsAgree) {
  const Program assay;
  assay.write("a.csv", "label,predicted\nx,x\ny,x\n");
  assay.write("b.csv", "label,predicted\nx,x\ny,y\n");
  assay.write("c.csv", "label,predicted\ny,y\nx,x\n");
  EXPECT_EQ(assay.json({"compare", "a.csv", "b.csv"})["pairs"][0]["only_b"], 1);
  EXPECT_THAT(assay.run({"compare", "a.csv", "c.csv"}).err, HasSubstr("differ in row 1"));
}

TEST(Compare, RepeatsOfACaseAreOneUnitEvenWhenOnlyOneRunHasThem) {
  const Program assay;
  Rows repeated;
  for (int repeat = 0; repeat < 10; ++repeat) {
    for (Json row : answers(30, [](int at) { return at >= 3; }))
      repeated.push_back((row["repeat"] = repeat, row));
  }
  const Json pair = assay.json({"compare", assay.write_rows("a.jsonl", all_right(30)),
                                assay.write_rows("b.jsonl", repeated)})["pairs"][0];
  EXPECT_NEAR(pair["p_value"], 0.25, 1e-12);
  EXPECT_NEAR(pair["accuracy"]["value"], -0.1, 1e-12);
}

class Gate : public testing::Test {
 protected:
  Finished gate(const Rows& run, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"gate", assay.write_rows("new.jsonl", run), "--baseline",
                                 assay.write_rows("old.jsonl", baseline)});
    return assay.run(flags);
  }

  // A run of the classifier "mine", which always answers `label`.
  Json eval(const std::string& label, Arguments flags = {}) const {
    assay.write("assay.toml",
                "[classifiers.mine]\nspec = '''exec:while read -r l; do echo '{\"label\": \"" +
                    label + "\"}'; done '''");
    flags.insert(flags.begin(), {"eval", assay.write_rows("c.jsonl", tickets(30))});
    return assay.only_run(flags);
  }

  Program assay;
  Rows baseline = all_right(60);
};

TEST_F(Gate, PassesNoiseAndSaysWhatItCouldHaveMissed) {
  const Finished finished = gate(answers(60, [](int at) { return at >= 2; }));
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("could have missed a drop of up to about 13.2 points"));
  EXPECT_EQ(gate(answers(60, [](int at) { return at >= 6; })).status, 1);
}

TEST_F(Gate, FindsADeadLabelThatOverallAccuracyHides) {
  baseline = answers(60, [](int at) { return at % 3 != 1; });
  const Finished finished = gate(answers(60, [](int at) { return at % 3 != 0; }),
                                 {"--junit", "g.xml", "--markdown", "g.md"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(assay.read("g.xml"),
              HasSubstr("<failure message=\"the recall of billing fell by 100.0"));
  EXPECT_THAT(assay.read("g.md"), HasSubstr("## new: FAILED"));
}

TEST_F(Gate, HoldsStatedBoundsWithTheirEndsIncluded) {
  const Rows run = answers(60, [](int at) { return at >= 3; });
  assay.write("assay.toml", "margin = 0.1");
  for (const auto& [flag, held, broken] :
       {std::tuple("--max-drop", "0.05", "0.049"),
        {"--max-broken", "3", "2"},
        {"--min", "accuracy=0.95", "accuracy=0.96"},
        {"--min", "recall:refund=0.95", "per_class.refund.recall=0.96"},
        {"--max", "errors=0", "macro_f1=0.1"}}) {
    EXPECT_EQ(gate(run, {flag, held}).status, 0) << held;
    EXPECT_EQ(gate(run, {flag, broken}).status, 1) << broken;
  }
  EXPECT_THAT(gate(run, {"--min", "acuracy=0.9"}).err, HasSubstr("did you mean \"accuracy\""));
  EXPECT_EQ(gate(run, {"--max", "ece=0.1"}).status, 2);
}

TEST_F(Gate, FailsOnAMustPassCaseThatOnlyTheBaselineMarks) {
  baseline[7]["must_pass"] = true;
  EXPECT_THAT(gate(answers(60, [](int at) { return at != 7; })).out,
              HasSubstr("were must_pass are wrong: t7"));
}

TEST_F(Gate, WhatCannotBeJudgedIsNeitherAPassNorARegression) {
  EXPECT_EQ(gate(all_right(10)).status, 2);
  EXPECT_EQ(gate(all_right(10), {"--min-shared", "10"}).status, 0);
  Rows unreached = all_right(60);
  unreached[0].update({{"error", "reset"}, {"error_kind", "transport"}});
  EXPECT_EQ(gate(unreached, {"--allow-missing-baseline"}).status, 2);
  EXPECT_EQ(assay.run({"gate", "old.jsonl", "--baseline", "./old.jsonl"}).status, 2);
  EXPECT_EQ(assay.run({"gate", "old.jsonl", "--baseline", "none"}).status, 2);
  EXPECT_EQ(
      assay.run({"gate", "old.jsonl", "--baseline", "none", "--allow-missing-baseline"}).status, 0);
}

TEST_F(Gate, TakesTheNewestEarlierWholeRunFromAHistoryFolder) {
  const Json first = eval("billing");
  EXPECT_EQ(assay.run({"gate", first["path"], "--baseline", "results"}).status, 2);
  const Json wanted = eval("billing");
  const Json subset = eval("refund", {"--where", "label=refund"});
  eval("refund", {"--shard", "1/2"});
  eval("refund", {"-c", "majority"});
  const Json run = eval("delivery");
  eval("delivery");
  const Json verdict = assay.json({"gate", run["path"], "--baseline", "results"}, 1)["runs"][0];
  EXPECT_EQ(verdict["baseline"], wanted["path"]);
  EXPECT_EQ(verdict["comparison"]["changes"][0]["what"], "SPEC");
  EXPECT_THAT(assay.run({"gate", run["path"], "--baseline", subset["path"]}).err,
              HasSubstr("never a baseline"));
}

TEST(Exports, KeepUsersTextAsText) {
  const Program assay;
  assay.write_rows("p.jsonl", {{{"id", "=SUM(1,2)"},
                                {"label", "-1"},
                                {"predicted", "a|<b>@all"},
                                {"text", "\"x\"\x01\n]]>"}},
                               {{"id", "b"}, {"label", "-1"}, {"predicted", "-1"}}});
  EXPECT_THAT(assay.run({"report", "p.jsonl", "--format", "csv"}).out,
              HasSubstr("\n\"'=SUM(1,2)\",-1,,\"\"\"x\"\"\x01\n]]>\",a|<b>@all,"));
  const std::string xml = assay.run({"report", "p.jsonl", "--format", "junit"}).out;
  EXPECT_THAT(xml, HasSubstr("got a|&lt;b"));
  EXPECT_THAT(xml, Not(HasSubstr("\x01")));
  EXPECT_THAT(assay.run({"report", "p.jsonl"}).out, HasSubstr("| a\\|&lt;b&gt;@&#8203;all |"));
  EXPECT_EQ(markdown_text("- [x](http://a.b) snake_case _x_ #12\n# y"),
            "\\- \\[x\\](http:&#8203;//a.b) snake_case \\_x\\_ \\#&#8203;12 \\# y");
}

TEST(Exports, TheSheetHasARowACaseHoweverManyRuns) {
  const Program assay;
  assay.write("a.csv", "id,repeat,label,predicted\nx,1,y,n\nx,0,y,y\n");
  assay.write("b.csv", "id,label,predicted\nx,y,y\n");
  assay.run({"report", "a.csv", "b.csv", "-o", "out.csv"});
  EXPECT_THAT(assay.read("out.csv"),
              testing::EndsWith("b.pass_rate\nx,y,,,y,,,,,,,0.5,y,,,,,,,1\n"));
}

TEST(Latex, RanksTheRunsAndMarksTheBestItsTiesAndStrangers) {
  const Program assay;
  assay.write_rows("near.jsonl", answers(40, [](int at) { return at < 31; }));
  assay.write_rows("best.jsonl", answers(40, [](int at) { return at > 1 && at < 35; }));
  assay.write_rows("far.jsonl", answers(40, [](int at) { return at < 10; }));
  assay.write("other.csv", "id,label,predicted,confidence,seconds\nx,y,n,0.75,2\nz,n,y,0.75,2\n");
  assay.json({"report", "near.jsonl", "best.jsonl", "far.jsonl", "-o", "t.tex"});
  const std::string table = assay.read("t.tex");
  EXPECT_THAT(table, testing::StartsWith(R"(% Needs \usepackage{booktabs})"));
  EXPECT_THAT(table, HasSubstr("$n$ = 40 cases, 3 labels"));
  // Wilson's interval for 33 of 40 is 0.6805 to 0.9125.
  EXPECT_THAT(table, HasSubstr("\\midrule\n    best & \\textbf{82.5} {\\scriptsize [68.1, 91.3]}"));
  EXPECT_THAT(table, HasSubstr(R"(near$^\dagger$ & 77.5 )"));
  EXPECT_THAT(table, HasSubstr("far & 25.0 "));
  EXPECT_THAT(table, Not(HasSubstr("Latency")));
  const std::string mixed =
      assay.run({"report", "best.jsonl", "other.csv", "--format", "latex"}).out;
  EXPECT_THAT(mixed, HasSubstr("Classifier & best & other"));
}

TEST(Latex, NamesStayText) {
  const Program assay;
  const auto table_for = [&](const std::string& name) {
    return assay
        .run({"report", assay.write_rows(name + ".jsonl", all_right(3)), "--format", "latex"})
        .out;
  };
  EXPECT_THAT(
      table_for(R"([*]\x{$&#%_}^~)"),
      HasSubstr(
          R"({[}{*}{]}\textbackslash{}x\{\$\&\#\%\_\}\textasciicircum{}\textasciitilde{} & )"));
  EXPECT_THAT(table_for("a\n\nb\x1B--"), HasSubstr(R"(a  b\textbackslash{}u001b-\mbox{}- & )"));
  const std::string foreign = table_for("e\u0301日");
  EXPECT_THAT(foreign, HasSubstr(R"(é\assaychar{日}{65E5} & )"));
  EXPECT_THAT(foreign, HasSubstr(R"(\providecommand{\assaychar})"));
}

}  // namespace
}  // namespace assay
