#include "tests/harness/tracking_fixture.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class GateHistory : public Tracking {
 protected:
  // Runs of these names, which are all wrong on the first `wrong` cases. Gives the first's folder.
  std::string run(int wrong, const Arguments& names = {"router"},
                  const Arguments& more = {}) const {
    assay.write("wrong.json", Json(first(wrong)).dump());
    std::string config;
    for (const std::string& name : names)
      config += "[classifiers." + name + "]\nspec = 'exec:python3 classifier.py'\n";
    assay.write("assay.toml", config);
    Arguments arguments{"eval", corpus};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return assay.only_run(arguments).at("path");
  }

  Json gate(const std::string& path, int status, Arguments more = {}) const {
    more.insert(more.begin(), {"gate", path, "--baseline", "results"});
    return assay.json(more, status).at("runs").at(0);
  }

  std::string corpus = "c.jsonl";
  const Arguments leave{"--allow-missing-baseline"};
};

TEST_F(GateHistory, AFailedRunIsNoBaselineWhereverItLiesUntilItIsAccepted) {
  const std::string good = run(0);
  const std::string bad = run(40, {"router"}, {"--out", "elsewhere"});
  gate(bad, 1);
  std::filesystem::copy(assay.path() / bad, assay.path() / "results/moved");
  const std::string again = run(40);
  EXPECT_EQ(gate(again, 1)["baseline"], good);
  EXPECT_THAT(assay.run({"gate", again, "--baseline", "results"}).out, HasSubstr(good));
  EXPECT_THAT(refusal({"gate", again, "--baseline", bad}), HasSubstr("did not pass its gate"));
  EXPECT_EQ(gate(again, 1, {"--accept", "--min", "accuracy=0.9"})["verdict"], "failed");
  timeline(1);

  gate(again, 0, {"--accept"});
  gate(again, 0);
  EXPECT_EQ(gate(run(40), 0)["anchor"], again);
  timeline(0);
}

TEST_F(GateHistory, ARunThatWasNeverGatedMustPassBeforeItServes) {
  const std::string good = run(0);
  run(40);
  EXPECT_EQ(gate(run(40), 1)["baseline"], good);
}

TEST_F(GateHistory, SmallDropsAddUpAgainstTheAnchorEvenWithoutItsPredictions) {
  const std::string anchor = run(0);
  std::filesystem::remove(assay.path() / anchor / "predictions.jsonl");
  const std::string step = run(4);
  gate(step, 0);
  const Json verdict = gate(run(8), 1);
  EXPECT_EQ(verdict["baseline"], step);
  EXPECT_EQ(verdict["anchor"], anchor);
  EXPECT_THAT(verdict["checks"].back()["finding"].get<std::string>(),
              HasSubstr("anchor, accuracy fell by 8.9"));
}

TEST_F(GateHistory, TheAnchorMovesOnlyToAClearGainOrAChangedCorpus) {
  const std::string start = run(30);
  gate(run(27), 0);
  const std::string better = run(10);
  EXPECT_EQ(gate(better, 0)["anchor"], start);
  assay.write_rows("c.jsonl", tickets(120));
  EXPECT_EQ(gate(run(40), 1)["anchor"], better);
  const std::string on_more = run(12);
  gate(on_more, 0);
  EXPECT_EQ(gate(run(12), 0)["anchor"], on_more);
}

TEST_F(GateHistory, SmallEditsOfTheCorpusDoNotMoveTheAnchor) {
  run(0);
  assay.write_rows("c.jsonl", tickets(91));
  gate(run(4), 0);
  assay.write_rows("c.jsonl", tickets(92));
  gate(run(8), 1);
}

TEST_F(GateHistory, CasesThatArePutBackAnswerToTheAnchorThatTheyHad) {
  const std::string whole = run(0);
  const Rows rows = tickets(90);
  assay.write_rows("c.jsonl", {rows.begin() + 20, rows.end()});
  gate(run(20), 0);
  assay.write_rows("c.jsonl", rows);
  EXPECT_EQ(gate(run(20), 1)["anchor"], whole);
}

TEST_F(GateHistory, ARunLeftOverInTheFolderIsNeitherCompanyNorAnObstacle) {
  run(0, {"router"}, {"--out", "runs"});
  std::filesystem::copy(assay.path() / "runs", assay.path() / "results",
                        std::filesystem::copy_options::recursive);
  run(40, {"cheap"}, {"--out", "runs"});
  gate("runs", 1, leave);
  run(0, {"next"});
  EXPECT_EQ(gate("results", 0)["classifier"], "next");
  run(40, {"last"});
  gate("results", 1);
  timeline(1, {"-c", "last"});
}

TEST_F(GateHistory, ANewNameAnswersToTheOneThatItReplaced) {
  const std::string old = run(0);
  const Json verdict = gate(run(40, {"cheap"}), 1, leave);
  EXPECT_EQ(verdict["baseline"], old);
  EXPECT_EQ(verdict["replaced"], Json({"router"}));
  gate(run(40, {"cheap"}), 1, leave);
  gate(run(4, {"second"}), 0);
  EXPECT_EQ(gate(run(8, {"third"}), 1, leave)["anchor"], old);
}

TEST_F(GateHistory, ANewNameEarnsNoHistoryByBeingEvaluatedTwice) {
  run(0);
  for (int time = 0; time < 2; ++time) run(40, {"cheap"}, {"--out", "results/new"});
  gate("results/new", 1, leave);
}

TEST_F(GateHistory, LeaveToStartHoldsOnlyBesideAllTheOldNames) {
  run(0, {"a", "b"});
  EXPECT_EQ(gate(run(40, {"c"}), 2, leave)["verdict"], "inconclusive");
  EXPECT_EQ(gate(run(40, {"d", "a"}), 1, leave)["replaced"], Json({"b"}));
  EXPECT_TRUE(gate(run(40, {"e", "a", "b"}), 0, leave)["baseline"].is_null());
}

TEST_F(GateHistory, ARenamedAndEditedCorpusKeepsItsHistoryAndAnotherHasNone) {
  run(0);
  corpus = assay.write_rows("renamed.jsonl", tickets(91));
  gate(run(40), 1, leave);
  Rows other = tickets(90);
  for (Json& row : other) row["id"] = "u" + row["id"].get<std::string>().substr(1);
  corpus = assay.write_rows("new-ids.jsonl", other);
  gate(run(40), 2, leave);
  for (Json& row : other)
    row.update({{"id", "v" + row["id"].get<std::string>().substr(1)}, {"text", row["id"]}});
  corpus = assay.write_rows("other.jsonl", other);
  gate(run(40), 0, leave);
  corpus = assay.write_rows("c.jsonl", tickets(20));
  const Json verdict = gate(run(0), 2, leave);
  EXPECT_THAT(verdict["checks"][0]["finding"].get<std::string>(), HasSubstr("only 20 of"));
}

TEST_F(GateHistory, ARunWithNoAnswerIsNoScoreAndNoPartOfAHistory) {
  const std::string good = run(0);
  assay.write("assay.toml", R"([classifiers.router]
spec = """exec:while read -r l; do echo '{"error": "down"}'; done""")");
  const Json none = assay.json({"eval", "c.jsonl"}, 2)["runs"][0];
  EXPECT_TRUE(none["accuracy"]["value"].is_null());
  EXPECT_EQ(assay.predictions_of(none).size(), 90);
  for (const Arguments& command : {Arguments{"gate", none["path"], "--baseline", good},
                                   {"gate", good, "--baseline", none["path"]},
                                   {"compare", good, none["path"]},
                                   {"report", none["path"]}}) {
    EXPECT_THAT(refusal(command), HasSubstr("no case was answered"));
  }
  EXPECT_EQ(gate(run(40), 1)["baseline"], good);
  EXPECT_EQ(timeline(1)["runs"].size(), 2);
}

TEST_F(GateHistory, ChosenCasesAndShardsAreNotJudged) {
  const std::string old = run(30);
  const std::string chosen = run(0, {"router"}, {"--wrong-in", old});
  const Json pair = assay.json({"compare", old, chosen})["pairs"][0];
  EXPECT_EQ(pair["verdict"], "not_judged");
  EXPECT_EQ(pair["fixed_count"], 30);
  EXPECT_THAT(refusal({"gate", chosen, "--baseline", old}), HasSubstr("cannot show what broke"));
  EXPECT_THAT(refusal({"gate", run(0, {"router"}, {"--shard", "1/2"}), "--baseline", old}),
              HasSubstr("one shard"));
}

TEST_F(GateHistory, CasesThatLeftCannotHideAFault) {
  Rows rows = tickets(90);
  rows[89]["must_pass"] = true;
  assay.write_rows("c.jsonl", rows);
  run(0);
  gate(run(0, {"router"}, {"--limit", "2"}), 0);
  const auto reasons_without = [&](int status, const std::function<bool(int)>& leaves) {
    Rows kept;
    for (int at = 0; at < 90; ++at) {
      if (!leaves(at)) kept.push_back(rows[at]);
    }
    assay.write_rows("c.jsonl", kept);
    assay.write("task.toml", "name = 'tickets'\nlabels = ['billing', 'delivery', 'refund']");
    return assay.json(
        {"gate", run(0, {"router"}, {"--task", "task.toml"}), "--baseline", "results"},
        status)["reasons"];
  };
  EXPECT_THAT(reasons_without(1, [](int at) { return at == 89; }),
              ElementsAre("must_pass cases are missing: t89"));
  EXPECT_THAT(reasons_without(1, [](int at) { return at % 3 == 0; }),
              ElementsAre("labels are missing: billing"));
  reasons_without(2, [](int at) { return at % 3 == 0 && at > 0; });
  reasons_without(0, [](int at) { return at < 3; });
}

TEST_F(GateHistory, AVerdictOfTheFirstFormatIsHonoured) {
  const std::string old = run(0);
  std::filesystem::copy(source_path("tests/formats/gate-mark-1/gate.json"), assay.path() / old);
  EXPECT_THAT(refusal({"gate", run(0), "--baseline", old}),
              HasSubstr("accuracy fell by 44.4 points"));
}

TEST(FewPairUp, IsTheHeadlineOfAComparison) {
  const Program assay;
  std::string before = "text,label\n";
  std::string after = before;
  for (int at = 0; at < 40; ++at) {
    before += "text " + std::to_string(at) + (at % 2 == 0 ? ",a\n" : ",b\n");
    after += (at < 4 ? "text " : "edited ") + std::to_string(at) + (at % 2 == 0 ? ",a\n" : ",b\n");
  }
  Arguments command{"compare"};
  for (const std::string& table : {before, after}) {
    assay.write("c.csv", table);
    command.push_back(assay.only_run({"eval", "c.csv", "-c", "majority"})["path"]);
  }
  EXPECT_THAT(assay.json(command)["pairs"][0]["headline"].get<std::string>(),
              HasSubstr("Only 4 of 40 cases pair up"));
}

}  // namespace
}  // namespace assay
