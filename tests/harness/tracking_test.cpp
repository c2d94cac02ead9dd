#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "harness/compare/drops.h"
#include "harness/metrics/proportion.h"
#include "support/hash.h"
#include "tests/harness/tracking_fixture.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(Tracking, HistoryNamesTheCommitOfADropWithoutAnyPredictions) {
  std::vector<std::string> commits;
  for (const int wrong : {3, 4, 24, 25}) {
    commits.push_back(commit());
    std::filesystem::remove(assay.path() / evaluate(first(wrong)) / "predictions.jsonl");
  }
  const Json drops = timeline(1)["drops"];
  ASSERT_EQ(drops.size(), 1);
  EXPECT_EQ(drops[0]["kind"], "step");
  EXPECT_EQ(drops[0]["began"]["commit"], commits[2]);
  EXPECT_NEAR(drops[0]["p_value"].get<double>(), 0x1p-20, 1e-15);
  const Finished screen = assay.run({"history"});
  EXPECT_THAT(screen.out, HasSubstr("A drop began at commit " + commits[2].substr(0, 12)));
  EXPECT_THAT(screen.err, IsEmpty());
}

TEST_F(Tracking, HistoryCatchesASlideAndAPinAcceptsIt) {
  std::vector<Path> runs;
  for (const int wrong : {0, 0, 3, 6, 9, 12}) runs.push_back(evaluate(first(wrong)));
  const Json drop = timeline(1)["drops"].at(0);
  EXPECT_EQ(drop["kind"], "slide");
  EXPECT_EQ(drop["began"]["path"], runs[2].string());
  EXPECT_EQ(timeline(0, {"--pin", runs[4].string()})["reference"]["path"], runs[4].string());
  std::filesystem::rename(assay.path() / runs[0], assay.path() / "release");
  EXPECT_EQ(timeline(1, {"--pin", "release"})["drops"][0]["against"]["path"], "release");
}

TEST_F(Tracking, HistorySeesAFallFromAGainAndThenItsRepair) {
  for (const int wrong : {40, 2, 22}) evaluate(first(wrong));
  EXPECT_EQ(timeline(1)["drops"].size(), 1);
  const Path repaired = evaluate(first(3));
  EXPECT_EQ(timeline(0)["drops"].at(0)["recovered"]["path"], repaired.string());
}

TEST_F(Tracking, HistoryDoesNotTestAgainstTheBestRun) {
  for (const int wrong : {8, 4, 0, 4, 8}) evaluate(first(wrong));
  EXPECT_THAT(timeline(0)["drops"], IsEmpty());
}

TEST_F(Tracking, HistoryFindsALabelThatAccuracyHides) {
  std::vector<int> billing;
  std::vector<int> delivery;
  for (int n = 0; n < 60; n += 3) {
    billing.push_back(n);
    delivery.push_back(n + 1);
  }
  evaluate(billing);
  evaluate(delivery, {"--repeats", "3"});
  EXPECT_EQ(timeline(1)["drops"].at(0)["label"], "delivery");
}

TEST_F(Tracking, HistoryCountsAGroupAsOneObservation) {
  Rows rows = tickets(90);
  for (std::size_t n = 0; n < rows.size(); ++n) rows[n]["group"] = std::to_string(n / 10);
  assay.write_rows("c.jsonl", rows);
  evaluate({});
  evaluate(first(20));
  EXPECT_THAT(timeline(0)["drops"], IsEmpty());
  evaluate(first(89));
  EXPECT_NEAR(timeline(1)["drops"].at(0)["p_value"].get<double>(), 0x1p-9, 1e-15);
}

TEST_F(Tracking, HistoryTakesWholeRunsAndKeepsADropAcrossAnEditOfTheCorpus) {
  EXPECT_THAT(refusal({"history"}), HasSubstr("not a folder of runs"));
  const Path old = evaluate({});
  evaluate(first(30));
  evaluate({}, {"--shard", "1/2"});
  evaluate({}, {"--where", "label=refund"});
  evaluate({}, {"--limit", "9"});
  EXPECT_EQ(timeline(1)["runs"].size(), 2);
  assay.write_rows("c.jsonl", tickets(93));
  evaluate(first(60));
  const Json found = timeline(1);
  EXPECT_EQ(found["runs"][2]["changes"].at(0)["what"], "corpus");
  EXPECT_EQ(found["drops"].at(0)["began"]["path"], found["runs"][1]["path"]);
  evaluate({});
  EXPECT_EQ(timeline(0)["earlier_drops"].size(), 1);
  EXPECT_THAT(refusal({"history", "--pin", old.string()}), HasSubstr("not on the cases"));
}

TEST_F(Tracking, HistoryDoesWithoutADigest) {
  const Path before = evaluate({});
  edit(before / "metrics.json", [](Json& json) { json["outcomes"]["right"] = "?"; });
  evaluate(first(30));
  EXPECT_NEAR(timeline(1)["drops"].at(0)["p_value"].get<double>(), 0x1p-30, 1e-15);
  std::filesystem::remove(assay.path() / before / "predictions.jsonl");
  const Finished unpaired = assay.run({"history"});
  EXPECT_EQ(unpaired.status, 1);
  EXPECT_THAT(unpaired.err, HasSubstr("unpaired"));
}

TEST(Formats, ADigestOfTheFirstFormatOpens) {
  const auto digest = digest_in(
      Json::parse(read_bytes(source_path("tests/formats/outcome-digest-1/outcomes.json"))));
  ASSERT_TRUE(digest);
  EXPECT_THAT(digest->right_counts(), ElementsAre(2, 0, 1, 2));
  EXPECT_THAT(digest->units(), ElementsAre(0, 0, 2, 3));
}

// 200 cases of four labels, each right by its own toss.
RunPoint noisy_point(double accuracy, std::uint64_t& state) {
  constexpr std::uint32_t cases = 200;
  LoadedRun run{.outcomes = {.labels = {"a", "b", "c", "d"},
                             .class_count = 4,
                             .case_count = cases,
                             .unit_count = cases}};
  RunPoint point;
  double right = 0;
  for (std::uint32_t item = 0; item < cases; ++item) {
    const LabelId gold = item % 4;
    const bool hit = static_cast<double>(mix(++state)) * 0x1p-64 < accuracy;
    run.outcomes.rows.push_back({gold, hit ? gold : (gold + 1) % 4, gold, item, item});
    right += hit ? 1 : 0;
    point.recalls[run.outcomes.labels[gold]] += hit ? 4.0 / cases : 0;
  }
  point.values.set("accuracy", wilson_interval(right, cases));
  point.digest = digest_of(run);
  return point;
}

// In how many of 200 histories of 40 runs a drop is found, if accuracy slides from 85% to `end`.
int alarms_when_ending_at(double end) {
  std::uint64_t state = 0;
  int alarms = 0;
  for (int history = 0; history < 200; ++history) {
    std::vector<RunPoint> points(40);
    std::vector<const RunPoint*> chain(points.size());
    for (std::size_t at = 0; at < points.size(); ++at) {
      points[at] = noisy_point(0.85 + (end - 0.85) * static_cast<double>(at) / 39, state);
      chain[at] = &points[at];
    }
    alarms += find_drops(chain, 0.05).empty() ? 0 : 1;
  }
  return alarms;
}

TEST(Drops, AreRareInNoiseAndFoundInASlide) {
  EXPECT_LE(alarms_when_ending_at(0.85), 10);
  EXPECT_GE(alarms_when_ending_at(0.65), 180);
}

TEST_F(Tracking, StabilityNamesTheLabelsThatACaseMovesBetween) {
  assay.write("flaky.json", "[4]");
  const Path run = evaluate({0}, {"--repeats", "4"});
  const Json report = assay.json({"stability", run.string()}, 1);
  EXPECT_EQ(report["cases"].size(), 90);
  EXPECT_EQ(report["flakes"],
            Json::parse(R"([{"id": "t4", "count": 4, "pass_rate": 0.5, "stddev": 0.5,
      "severity": "high", "label": "delivery", "labels": {"delivery": 2, "refund": 2}}])"));
  assay.write("copy.jsonl", assay.read(run / "predictions.jsonl"));
  EXPECT_THAT(assay.run({"stability", "copy.jsonl"}).out, HasSubstr("delivery ×2, refund ×2"));
  EXPECT_EQ(assay.json({"stability", run.string(), "--min-runs", "5"})["stable"], true);
  EXPECT_THAT(refusal({"stability", evaluate({}).string()}), HasSubstr("--repeats"));
}

TEST_F(Tracking, StabilityReadsEveryFormOfPasses) {
  for (const char* text :
       {"[[true, true, false], [true, true, true]]", "\xEF\xBB\xBF[\r\n [1, 1, 0],\r\n [1, 1, 1]]",
        "[1, 1, 0]\n[1, 1, 1]\n", "ID;Passed\na;TRUE\nb;1\na;pass\nb;yes\na;0.0\nb;True\n",
        R"([[{"passed": true}, {"passed": true}, {"passed": false}], [true, true, true]])",
        R"([{"id": 1, "passed": [true, true, false]}, {"id": 2, "passed": [1, 1, 1]}])"}) {
    assay.write("repeats", text);
    const Json report = assay.json({"stability", "repeats"}, 1);
    EXPECT_EQ(report["cases"].size(), 2) << text;
    EXPECT_EQ(report["flakes"].at(0)["pass_rate"], 2.0 / 3) << text;
    EXPECT_EQ(assay.run({"stability", "-"}, text).status, 1) << text;
  }
  assay.write("bad.csv", "id,passed\na,true\na,maybe\n");
  EXPECT_THAT(refusal({"stability", "bad.csv"}), HasSubstr("bad.csv:3"));
}

TEST_F(Tracking, StabilityKeepsABoundOnItsSide) {
  assay.write("tenth.json", "[[1,1,1,1,1,1,1,1,1,0]]");
  EXPECT_EQ(assay.json({"stability", "tenth.json"}, 1)["flakes"][0]["severity"], "medium");
  assay.write("s.csv", "id,score\na,0.4\na,0.8\na,0.4\na,0.8\nb,0.1\nb,0.9\nb,0.1\nb,0.9\n");
  const Json report = assay.json({"stability", "s.csv"}, 1);
  ASSERT_EQ(report["flakes"].size(), 1);
  EXPECT_NEAR(report["flakes"][0]["stddev"].get<double>(), 0.4, 1e-12);
  EXPECT_EQ(assay.json({"stability", "s.csv", "--max-stddev", "0.4"})["stable"], true);
  EXPECT_EQ(assay.json({"stability", "s.csv", "--max-stddev", "0.1"}, 1)["flakes"].size(), 2);
}

TEST_F(Tracking, MergedShardsEqualTheWholeRunsEvenWhenSomeAreEmpty) {
  const Arguments eval{"eval", "-c", "regex", "-c", "majority", "--limit", "4", "--repeats", "2"};
  for (const char* shard : {"1/5", "2/5", "3/5", "4/5", "5/5"}) {
    Arguments arguments = eval;
    arguments.insert(arguments.end(), {"--shard", shard, "--out", "parts"});
    assay.json(arguments);
  }
  const Json merged = assay.json({"merge", "parts", "--out", "merged"})["runs"];
  const Json whole = assay.json(eval)["runs"];
  ASSERT_EQ(merged.size(), 2);
  const auto figures = [&](const Json& run) {
    Json stored = Json::parse(assay.read(Path(run["path"].get<std::string>()) / "metrics.json"));
    stored.erase("usage");
    return stored;
  };
  for (const int at : {0, 1}) {
    EXPECT_EQ(figures(merged[at]), figures(whole[at]));
    EXPECT_EQ(merged[at]["run"]["settings"], whole[at]["run"]["settings"]);
  }
}

TEST_F(Tracking, MergeRefusesAnythingButEveryShardOnce) {
  const std::string one = evaluate({}, {"--shard", "1/2"});
  const std::string two = evaluate({}, {"--shard", "2/2"});
  const auto with = [&](const std::string& other) {
    return refusal({"merge", one, other, "--out", "merged"});
  };
  EXPECT_THAT(refusal({"merge", one, "--out", "merged"}), HasSubstr("missing 1 shard: 2/2"));
  EXPECT_THAT(with(one), HasSubstr("twice"));
  EXPECT_THAT(with(evaluate({})), HasSubstr("no shard"));
  EXPECT_THAT(with(evaluate({}, {"--shard", "2/3"})), HasSubstr("2 against 3"));
  EXPECT_THAT(with(evaluate({}, {"--shard", "2/2", "--seed", "7"})), HasSubstr("seed"));
  Rows rows = assay.read_rows(two + "/predictions.jsonl");
  rows[0]["id"] = "stranger";
  assay.write_rows(two + "/predictions.jsonl", rows);
  EXPECT_THAT(with(two), HasSubstr("do not hold the cases"));
  edit(two + "/run.json", [](Json& json) { json["status"] = "unreached"; });
  EXPECT_THAT(with(two), HasSubstr("shard 2/2 is unfinished"));
  EXPECT_FALSE(std::filesystem::exists(assay.path() / "merged"));
}

TEST_F(Tracking, ShardsOfOneModelMayComeFromSeveralServers) {
  const Path one = evaluate({}, {"--shard", "1/2", "--out", "parts"});
  const Path two = evaluate({}, {"--shard", "2/2", "--out", "parts"});
  const auto serve = [&](const Path& shard, const char* server, const char* digest) {
    const Json identity{{"server", server}, {"model_digest", digest}};
    edit(shard / "run.json", [&](Json& json) { json["identity"] = identity; });
  };
  serve(one, "a", "1");
  serve(two, "b", "2");
  EXPECT_THAT(refusal({"merge", "parts"}), HasSubstr("model digest"));
  serve(two, "b", "1");
  EXPECT_EQ(assay.only_run({"merge", "parts"})["n"], 90);
}

TEST_F(Tracking, AnAutomaticShardComesFromTheScheduler) {
  const auto shard = [&](const std::string& flag) {
    return assay
        .only_run(
            {"eval", "c.jsonl", "-c", "majority", "--shard", flag})["run"]["settings"]["shard"]
        .dump();
  };
  const Arguments automatic{"eval", "c.jsonl", "-c", "majority", "--shard", "auto"};
  const auto set = [&](const Arguments& settings) {
    assay.environment.insert(assay.environment.end(), settings.begin(), settings.end());
  };
  set({"SLURM_ARRAY_TASK_ID=", "JOB_COMPLETION_INDEX="});
  EXPECT_THAT(refusal(automatic), HasSubstr("found neither"));
  set({"JOB_COMPLETION_INDEX=2"});
  EXPECT_THAT(refusal(automatic), HasSubstr("ASSAY_SHARD_COUNT"));
  EXPECT_EQ(shard("auto/3"), R"({"index":3,"count":3})");
  set({"ASSAY_SHARD_COUNT=4"});
  EXPECT_EQ(shard("auto"), R"({"index":3,"count":4})");
  set({"SLURM_ARRAY_TASK_ID=15", "SLURM_ARRAY_TASK_MIN=10", "SLURM_ARRAY_TASK_MAX=25",
       "SLURM_ARRAY_TASK_STEP=5", "SLURM_ARRAY_TASK_COUNT=4"});
  EXPECT_EQ(shard("auto"), R"({"index":2,"count":4})");
  set({"SLURM_ARRAY_TASK_COUNT=3"});
  EXPECT_THAT(refusal(automatic), HasSubstr("even steps"));
}

}  // namespace
}  // namespace assay
