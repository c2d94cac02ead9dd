#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "harness/metrics/coverage.h"
#include "harness/metrics/isotonic.h"
#include "support/hash.h"
#include "tests/harness/llm_fixture.h"

namespace assay {
namespace {

using testing::HasSubstr;

Json answer(int id, bool right, const Json& confidence) {
  return {{"id", "c" + std::to_string(id)},
          {"label", "a"},
          {"predicted", right ? "a" : "b"},
          {"confidence", confidence}};
}

Rows answer_rows(int count, const std::function<Json(int)>& row_of) {
  Rows rows;
  for (int at = 0; at < count; ++at) rows.push_back(row_of(at));
  return rows;
}

double chance(int at, int stream) { return mix(mix(stream) + at) % 1000 / 1000.0; }

// Right as often as it says.
Json honest_answer(int at) { return answer(at, chance(at, 1) < chance(at, 2), chance(at, 2)); }

class Thresholds : public testing::Test {
 protected:
  Json score(const Rows& rows, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"score", assay.write_rows("p.jsonl", rows)});
    return assay.only_run(flags);
  }

  Program assay;
};

TEST_F(Thresholds, CoverageKeepsTiesTogetherJudgesTheRawLabelAndNeverCoversErrors) {
  Rows rows{answer(0, true, 0.9),
            answer(1, false, 0.9),
            answer(2, false, 0.3),
            {{"id", "e"}, {"label", "a"}, {"error", "down"}}};
  rows[2]["raw_predicted"] = "a";
  const Json points = score(rows)["coverage"]["points"];
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[0],
            (Json{{"floor", 0.9}, {"covered", 2}, {"coverage", 0.5}, {"accuracy", 0.5}}));
  EXPECT_EQ(points[1]["coverage"], 0.75);
  EXPECT_DOUBLE_EQ(points[1]["accuracy"], 2.0 / 3);
}

TEST_F(Thresholds, TheLeaderboardShowsWhatTheFloorDid) {
  const Rows rows{answer(0, true, 0.9), answer(1, true, 0.4), answer(2, true, 0.3),
                  answer(3, false, 0.8)};
  const Json run = score(rows, {"--min-confidence", "0.5"});
  EXPECT_EQ(run["answered"], 0.5);
  EXPECT_EQ(run["accuracy_before_floor"]["value"], 0.75);
  const std::string screen = assay.run({"score", "p.jsonl", "--min-confidence", "0.5"}).out;
  EXPECT_THAT(screen, testing::ContainsRegex("25.0%.* 50.0% +75.0%"));
  EXPECT_THAT(screen, HasSubstr("commonest label, a, would score 100.0%"));
}

TEST_F(Thresholds, ConformalSetsReachTheirCoverage) {
  // With a's chance uniform and true, the gold label's is under t in t² of the cases.
  const Rows rows = answer_rows(6000, [](int at) {
    return Json{{"id", at},
                {"label", chance(at, 1) < chance(at, 2) ? "a" : "b"},
                {"prob_a", chance(at, 2)},
                {"prob_b", 1 - chance(at, 2)}};
  });
  const Json sets = score(rows, {"--conformal", "0.91"})["conformal"];
  EXPECT_NEAR(sets["threshold"], 0.3, 0.02);
  EXPECT_NEAR(sets["coverage"]["value"], 0.91, 0.015);
  EXPECT_NEAR(sets["mean_size"], 1.4, 0.04);
  EXPECT_EQ(
      score({rows.begin(), rows.begin() + 10}, {"--conformal", "0.91"})["conformal"]["mean_size"],
      2);
  assay.write_rows("p.jsonl", answer_rows(50, honest_answer));
  EXPECT_THAT(assay.run({"score", "p.jsonl", "--conformal", "0.9"}).err,
              HasSubstr("needs each label's probability"));
}

TEST_F(Thresholds, ASampleEstimatesEveryFigureOfALongTail) {
  // One label of 300 cases that is always right, and 100 of 3 that are right a third of the time.
  assay.write_rows("c.jsonl", answer_rows(600, [](int at) {
                     const std::string label = at < 300 ? "head" : "L" + std::to_string(at / 3);
                     return Json{
                         {"id", at},
                         {"text", (at % 3 == 0 ? label : "head") + " " + std::to_string(mix(at))},
                         {"label", label}};
                   }));
  const char* first_word = R"(exec:sed -u 's/.*"text":"\([^ ]*\).*/{"label":"\1"}/')";
  const Json whole = assay.only_run({"eval", "c.jsonl", "-c", first_word});
  std::map<std::string, double> means;
  for (int seed = 0; seed < 10; ++seed) {
    const Json run = assay.only_run(
        {"eval", "c.jsonl", "-c", first_word, "--limit", "100", "--seed", std::to_string(seed)});
    for (const char* name : {"accuracy", "macro_f1", "balanced_accuracy"})
      means[name] += run[name]["value"].get<double>() / 10;
  }
  for (const auto& [name, mean] : means) EXPECT_NEAR(mean, whole[name]["value"], 0.05) << name;
}

TEST_F(Thresholds, TheFloorForAnHonestClassifierIsWhereTheoryPutsIt) {
  // Confidences are uniform, so those over f are right (1 + f) / 2 of the time.
  const Json found =
      score(answer_rows(6000, honest_answer), {"--target-accuracy", "0.9"})["threshold"];
  EXPECT_NEAR(found["without_margin"]["floor"], 0.8, 0.05);
  EXPECT_GT(found["held_out"]["accuracy"]["value"], 0.9);
  EXPECT_NEAR(found["floor"], 0.86, 0.04);
  EXPECT_EQ(found["n_held_out"], 3000);
}

TEST_F(Thresholds, SaysSoWhenNoFloorReachesTheTarget) {
  const Rows rows = answer_rows(400, [](int at) { return answer(at, at % 2 == 0, chance(at, 3)); });
  EXPECT_TRUE(score(rows, {"--target-accuracy", "0.99"})["threshold"]["floor"].is_null());
  EXPECT_THAT(assay.run({"score", "p.jsonl", "--target-accuracy", "0.99", "--brief"}).out,
              HasSubstr("No floor reaches 99.0%"));
}

TEST_F(Thresholds, AGroupStaysOnOneSide) {
  Rows rows = answer_rows(101, honest_answer);
  for (int at = 1; at < 101; ++at) rows[at]["group"] = "g";
  EXPECT_THAT(score(rows, {"--target-accuracy", "0.5"})["threshold"]["n_held_out"].get<int>(),
              testing::AnyOf(1, 100));
}

TEST_F(Thresholds, RecalibrationMendsOverconfidence) {
  const Rows rows = answer_rows(1000, [](int at) { return answer(at, at % 4 != 0, 0.9); });
  const Json found = score(rows, {"--recalibrate"})["recalibration"];
  EXPECT_NEAR(found["stated"]["ece"], 0.15, 1e-9);
  EXPECT_NEAR(found["temperature"]["value"], 2, 0.01);  // Odds of 9 to 1, and the truth 3 to 1.
  for (const char* method : {"temperature", "isotonic"}) {
    EXPECT_NEAR(found[method]["brier"], 0.75 * 0.25, 0.003);
    EXPECT_NEAR(found[method]["log_loss"], -0.75 * std::log(0.75) - 0.25 * std::log(0.25), 0.01);
  }
}

TEST_F(Thresholds, RecalibrationScalesWholeProbabilities) {
  Rows rows = answer_rows(900, [](int at) { return answer(at, true, 0.8); });
  for (int at = 0; at < 900; ++at) {
    rows[at]["label"] = std::string(1, "aaaabc"[at % 6]);
    rows[at]["probabilities"] = {{"a", 0.8}, {"b", 0.1}, {"c", 0.1}};
  }
  const Json run = score(rows, {"--recalibrate"});
  EXPECT_NEAR(run["recalibration"]["stated"]["log_loss"], run["calibration"]["log_loss"], 1e-9);
  EXPECT_NEAR(run["recalibration"]["temperature"]["value"], 1.5, 0.01);  // ln 8 / ln 4
}

TEST_F(Thresholds, NoFigureDependsOnTheOrderOfRowsWithIdsOrWithout) {
  for (const bool with_ids : {true, false}) {
    Rows cheap = answer_rows(500, honest_answer);
    Rows dear = answer_rows(500, [](int at) { return answer(at, chance(at, 4) < 0.8, nullptr); });
    for (int at = 0; at < 500 && !with_ids; ++at) {
      cheap[at].erase("id");
      dear[at].erase("id");
    }
    const auto figures = [&] {
      return Json{score(cheap, {"--target-accuracy", "0.8", "--recalibrate"}),
                  assay.json({"cascade", "p.jsonl", assay.write_rows("dear.jsonl", dear)})};
    };
    const Json before = figures();
    std::ranges::reverse(cheap);
    std::ranges::reverse(dear);
    EXPECT_EQ(figures(), before);
  }
}

TEST(Isotonic, PoolsViolatorsAndInterpolatesBetweenSteps) {
  const std::vector<Confidence> claims{{0.1, false}, {0.2, true}, {0.4, false}, {0.8, true}};
  const Isotonic fitted(claims);
  EXPECT_DOUBLE_EQ(fitted(0), 0);
  EXPECT_DOUBLE_EQ(fitted(0.3), 0.5);
  EXPECT_DOUBLE_EQ(fitted(0.6), 0.75);
  EXPECT_DOUBLE_EQ(fitted(0.9), 1);
}

TEST(RoundestFloor, SeparatesAnyTwoConfidences) {
  EXPECT_EQ(roundest_floor(0.7912, 0.8034), 0.8);
  for (int at = 1; at < 1000; ++at) {
    const double confidence = std::sqrt(at / 1000.0);
    const double below = at % 2 == 0 ? std::nextafter(confidence, 0) : confidence * chance(at, 5);
    EXPECT_GT(roundest_floor(below, confidence), below);
    EXPECT_LE(roundest_floor(below, confidence), confidence);
  }
}

TEST_F(Thresholds, ACascadePassesOnDoubtsAbstentionsAndFailuresAtTheirFullCost) {
  Rows cheap = answer_rows(200, [](int at) { return answer(at, at >= 40, at >= 40 ? 0.9 : 0.4); });
  cheap[50] = {{"id", "c50"}, {"label", "a"}, {"error", "down"}};
  cheap[51] = {{"id", "c51"}, {"label", "a"}, {"predicted", "(abstain)"}};
  Rows dear = answer_rows(200, [](int at) { return answer(at, true, nullptr); });
  for (int at = 0; at < 200; ++at) {
    cheap[at]["usage"] = {{"requests", 1}, {"cost_usd", 0.001}};
    dear[at]["usage"] = {
        {"cached_replies", 1}, {"cost_usd", 0}, {"full_cost_usd", at < 40 ? 0.1 : 0.01}};
  }
  const Json found = assay.json(
      {"cascade", assay.write_rows("dear.jsonl", dear), assay.write_rows("cheap.jsonl", cheap)});
  const Json& point = found["recommended"];
  EXPECT_EQ(point["accuracy"]["value"], 1);
  EXPECT_NEAR(point["passed_on"], 42.0 / 200, 1e-12);
  EXPECT_NEAR(point["cost"], 0.001 + (40 * 0.1 + 2 * 0.01) / 200, 1e-12);
}

TEST_F(Thresholds, TheHeldOutFrontierGivesNoCreditForLuck) {
  double held_out = 0;
  double chosen_on = 0;
  for (int trial = 0; trial < 10; ++trial) {
    const auto coin = [&](int stream) {
      return answer_rows(200, [&](int at) {
        return answer(at, chance(at, stream + trial) < 0.5, chance(at, stream + trial + 50));
      });
    };
    const Json best = assay
                          .json({"cascade", assay.write_rows("a.jsonl", coin(100)),
                                 assay.write_rows("b.jsonl", coin(200))})["frontier"]
                          .back();
    held_out += best["held_out"]["accuracy"]["value"].get<double>() / 10;
    chosen_on += best["accuracy"]["value"].get<double>() / 10;
  }
  EXPECT_NEAR(held_out, 0.5, 0.035);
  EXPECT_GT(chosen_on, held_out + 0.01);
}

TEST_F(Thresholds, ACascadeRefusesRunsThatItCannotJoin) {
  assay.write_rows("a.jsonl", {answer(1, true, 1), answer(2, true, 1)});
  assay.write_rows("b.jsonl", {answer(3, true, 1), answer(4, true, 1)});
  EXPECT_THAT(assay.run({"cascade", "a.jsonl", "b.jsonl"}).err, HasSubstr("too few"));
  EXPECT_THAT(assay.run({"cascade", "a.jsonl"}).err, HasSubstr("from 2 to 5 runs"));
  EXPECT_EQ(assay.run({"cascade", "a.jsonl", "a.jsonl", "--costs", "1"}).status, 2);
}

// Knows the tickets whose number leaves one of the given remainders by 5, and says when it does
// not.
constexpr const char* part_knower = R"(
import json, sys
for line in sys.stdin:
    n = int(json.loads(line)["id"][1:])
    knows = str(n % 5) in sys.argv[1].split(",")
    label = ["billing", "delivery", "refund"][(n + (not knows)) % 3]
    verdict = {"label": label, "confidence": (0.7 if knows else 0.2) + n % 7 / 33}
    print(json.dumps({0: {"error": "no"}, 1: {"label": None}}.get(n % 31, verdict)), flush=True)
)";

class Cascades : public LlmFixture {
 protected:
  Cascades() { assay.write("part.py", part_knower); }

  // Plans a cascade of `specs`, adds the entry that is shown to the config, and runs it.
  void expect_the_entry_to_reproduce(const Arguments& specs, const std::string& config,
                                     const std::string& costs) {
    assay.write("assay.toml", config);
    Arguments plan{"cascade", "--costs", costs};
    for (const std::string& spec : specs) plan.push_back(eval(spec)["path"]);
    const std::string screen = assay.run(plan).out;
    const Json planned = assay.json(plan)["recommended"];
    ASSERT_EQ(planned["stages"].size(), specs.size()) << screen;
    assay.write("assay.toml", config + screen.substr(screen.find("[cascades.")));
    const Json run = eval("cascade");
    EXPECT_EQ(run["accuracy"], planned["accuracy"]);
    for (const Json& stage : planned["stages"]) {
      const Json& slice = run["slices"]["answered_by"].at(stage["classifier"].get<std::string>());
      EXPECT_DOUBLE_EQ(slice["n"].get<double>() / run["n"].get<double>(), stage["answered"]);
    }
  }
};

TEST_F(Cascades, TheEntryReproducesCommandsWithCommasAndQuotes) {
  use(tickets(150));
  expect_the_entry_to_reproduce(
      {R"(exec:python3 -S "part.py" 0,1,timeout=x)", "my, middle", "exec:python3 -S part.py 4"},
      "classifiers = [{name = 'my, middle', spec = 'exec:python3 -S part.py 2,3', timeout = 99}]\n",
      "0,1,2");
}

TEST_F(Cascades, TheEntryReproducesAStageThatLearns) {
  Rows cases = tickets(150);
  for (int at = 0; at < 150; ++at) {
    const std::string hint = at % 5 < 2 ? "something" : label_of_ticket(at);
    cases[at]["text"] = "about " + hint + " ticket-" + std::to_string(at);
  }
  use(cases);
  expect_the_entry_to_reproduce({"knn:lexical,k=5,name=near", openai}, "", "0,1");
}

TEST_F(Cascades, UsageIsSummedOverTheStagesThatWereAsked) {
  server.model = [](const Asked& asked) {
    return Said{verdict_on(asked.ticket, "", asked.ticket < 2 ? 0.3 : 0.9)};
  };
  assay.write("assay.toml", "[classifiers]\nfirst = '" + claude + "'\n");
  const Json run = eval("cascade:first+claude:claude-sonnet-5-5,threshold=0.5", {"--no-cache"});
  const Json alone = eval("first", {"--no-cache"});
  EXPECT_EQ(run["usage"]["requests"], 8);
  EXPECT_EQ(run["usage"]["output_tokens"], 800);
  EXPECT_GT(run["usage"]["full_cost_usd"], alone["usage"]["full_cost_usd"]);
  EXPECT_EQ(rows_by_id(run)["t0"]["answered_by"], claude);
  EXPECT_EQ(rows_by_id(run)["t2"]["answered_by"], "first");
}

TEST_F(Cascades, ASlipInTheEntryIsNamed) {
  EXPECT_THAT(refusal("cascade"), HasSubstr("no stages"));
  EXPECT_THAT(refusal("cascade:majority+majority,threshold=80"), HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal("cascade:majority+majority,threshold=0+1"), HasSubstr("but the last"));
  assay.write("assay.toml", "[classifiers]\nloop = 'cascade:majority+loop'\n");
  EXPECT_THAT(refusal("loop"), HasSubstr("a stage of itself"));
}

}  // namespace
}  // namespace assay
