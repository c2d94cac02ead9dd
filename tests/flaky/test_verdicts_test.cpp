#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "flaky/tests/verdict_names.h"
#include "support/random.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

// A word is a run: its commit (? for none), then P, F, S, R (passed on a retry) or - (absent), then
// * if it is dirty, or = if it ties in time with the run before. A second test passes in each.
TestHistory history_of(std::string_view story) {
  const std::map<char, TestStatus> statuses{{'P', TestStatus::passed},
                                            {'F', TestStatus::failed},
                                            {'S', TestStatus::skipped},
                                            {'R', TestStatus::flaky_in_run}};
  TestHistory history;
  history.tests.resize(2);
  double time = 0;
  for (const std::string_view word : split(story, ' ')) {
    TestRun& run = history.runs.emplace_back();
    run.commit = word[0] == '?' ? "" : word.substr(0, 1);
    run.time = word.ends_with('=') ? time : ++time;
    run.dirty = word.ends_with('*');
    run.seed = std::to_string(history.runs.size());
    if (word[1] != '-') run.results.push_back({0, no_failure, statuses.at(word[1])});
    run.results.push_back({1, no_failure, TestStatus::passed});
  }
  return history;
}

TestFinding first_test(const TestHistory& history, const VerdictSettings& settings = {}) {
  const std::vector<TestFinding> findings = judge_tests(history, settings, {});
  return *std::ranges::find(findings, 0U, &TestFinding::test);
}

TestFinding judged(std::string_view story) { return first_test(history_of(story)); }

void expect_verdict(const std::string& verdict, const std::vector<std::string>& stories) {
  for (const std::string& story : stories) {
    EXPECT_EQ(name_of(judged(story).verdict), verdict) << story << ": " << judged(story).reason;
  }
}

bool says(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

TEST(TestVerdicts, ARegressionFailsTwiceSinceACommitOnWhichItNeverPassed) {
  expect_verdict("regression",
                 {"aP bF bF", "aP bF cF", "aP bF bS cS cF", "aP bF bF cS", "?P bF ?F"});
  EXPECT_EQ(judged("aP aF bF cF").since_commit, "b");
  EXPECT_EQ(judged("aP bF bF").confidence, Certainty::high);
  EXPECT_EQ(judged("aP bF* bF*").confidence, Certainty::low);
}

TEST(TestVerdicts, FailingEveryRunInTheWindowIsARegression) {
  expect_verdict("regression", {"aF aF", "?F ?F", "?F aF", "a- b- cF cF"});
}

TEST(TestVerdicts, ARegressionIsCheckedBeforeFlakiness) {
  expect_verdict("regression", {"aP aF aP bF bF", "aR bF cF"});
  expect_verdict("flaky", {"aP aF aF aF", "aP aF bF", "aP bR bF bF", "aP bF bF bR"});
}

TEST(TestVerdicts, AFailureInTheNewestRunIsNeverStable) {
  expect_verdict("needs_data",
                 {"aF", "aP bP cP dF", "aP bP cP dF dS", "aP bF cP dF", "?P ?P ?P ?F"});
}

TEST(TestVerdicts, WithoutCommitsItSaysThatItCannotTell) {
  expect_verdict("suspect", {"?P ?P ?F ?F ?F", "?P ?F ?P ?F", "aP ?F aP"});
  for (const char* story : {"?P ?P ?F ?F", "?P ?P ?F", "?F ?F"}) {
    EXPECT_TRUE(says(judged(story).reason, "cannot tell")) << story;
  }
}

TEST(TestVerdicts, AFlakyTestFlipsOnOneCleanCommitOrWithinARun) {
  expect_verdict("flaky", {"aP aF", "aF aP", "aP aS aF", "aP bP aF bP", "aR", "?R", "aP bP cR*"});
  EXPECT_EQ(judged("aP aF").confidence, Certainty::low);
  EXPECT_EQ(judged("aP aP aF").confidence, Certainty::medium);
  EXPECT_EQ(judged("aP aF aP").confidence, Certainty::high);
}

TEST(TestVerdicts, TheScoreIsFlipsOverPairsAndNotTheFailureRate) {
  EXPECT_DOUBLE_EQ(judged("aP aF aP aF").flake_rate, 1);
  EXPECT_DOUBLE_EQ(judged("aF aF aP aP").flake_rate, 1.0 / 3);
  EXPECT_DOUBLE_EQ(judged("aF aP bP bP cP").flake_rate, 0.5);
  EXPECT_DOUBLE_EQ(judged("aP aR aP aP").flake_rate, 2.0 / 5);
  EXPECT_DOUBLE_EQ(judged("aF aP* aS aP aP*").flake_rate, 1);
}

TEST(TestVerdicts, AScoreUnderTheThresholdIsSuspect) {
  expect_verdict("flaky", {"aF aP aP aP aP aP"});
  expect_verdict("suspect", {"aF aP aP aP aP aP aP"});
}

TEST(TestVerdicts, FlipsThatNeedDirtyRunsAreSuspect) {
  expect_verdict("suspect", {"aP aF* aP", "aP* aF* aP*", "aP aF* aF*", "aF aF aP*"});
}

TEST(TestVerdicts, ABreakAndItsMendAreNeitherFlakyNorSuspect) {
  expect_verdict("stable", {"aP bF bF cP", "aP bF cP dF eP", "aP bF aP bF aP", "aP bF* cP"});
}

TEST(TestVerdicts, SkipsNeverCountTowardsTheThreeRuns) {
  expect_verdict("stable", {"aP aP aP", "aP aS aP aS aP"});
  expect_verdict("needs_data", {"aP", "aP aS aP aS", "aS aS aS", "aF bP"});
}

TEST(TestVerdicts, ARemovedTestIsNoRegression) {
  expect_verdict("needs_data", {"aP bF bF c-", "?F ?F ?- ?-"});
  expect_verdict("regression", {"aP bF bF b-", "a- bF bF a-"});
  TestHistory other_shard = history_of("aP bF bF c-");
  other_shard.tests.emplace_back();
  other_shard.runs.back().results[0].test = 2;
  EXPECT_EQ(first_test(other_shard).verdict, TestVerdict::regression);
}

TEST(TestVerdicts, TheOrderOfRunsThatTieInTimeDecidesNothing) {
  expect_verdict("needs_data", {"aP bF= bF=", "bF bF= aP="});
  expect_verdict("regression", {"aP bF bF="});
}

TEST(TestVerdicts, WhateverFollowsItsCommitIsNeverFlakyOrSuspect) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const std::uint64_t broken = random();
    std::vector<std::string> runs(1 + random.below(15));
    for (std::string& run : runs) {
      const std::size_t commit = random.below(5);
      const char status = ((broken >> commit) & 1U) != 0 ? 'F' : 'P';
      run = fmt::format("{}{}{}", commit, random.below(5) == 0 ? 'S' : status,
                        random.below(5) == 0 ? "*" : "");
    }
    const TestVerdict verdict = judged(join(runs, " ")).verdict;
    EXPECT_TRUE(verdict != TestVerdict::flaky && verdict != TestVerdict::suspect) << seed;
  }
}

TEST(TestVerdicts, EachFailingSeedIsListedOnce) {
  TestHistory history = history_of("aF aP aR aF");
  history.runs[3].seed = "1";
  EXPECT_EQ(first_test(history).failing_seeds, (std::vector<std::string>{"1", "3"}));
}

TEST(TestVerdicts, ALongHistoryTalliesTheCommitsWithAFailure) {
  TestHistory history = history_of("aF " + join(std::vector<std::string>(40, "bP"), " "));
  for (std::size_t run = 1; run <= 40; ++run) history.runs[run].commit = std::to_string(run);
  const TestFinding finding = first_test(history);
  ASSERT_EQ(finding.commits.size(), 1U);
  EXPECT_EQ(finding.commits[0].commit, "a");
  EXPECT_EQ(finding.commits_left_out, 40U);
}

// For each test, a letter a run.
using Strips = std::map<std::string, std::string>;

class TestsCommands : public testing::Test {
 protected:
  // One run a day from 1 July, on the commits that the letters name. Returns the files.
  Arguments record(const std::string& folder, const std::string& commits, const Strips& strips) {
    Arguments files;
    for (std::size_t run = 0; run < commits.size(); ++run) {
      std::string cases;
      for (const auto& [name, strip] : strips) {
        if (strip.at(run) == '-') continue;
        const std::string failure = fmt::format(
            R"(<failure type="{0}Error" message="{0} went wrong">at {0}({0}.java:1)</failure>)",
            name);
        const std::string other = strip[run] == 'S' ? "<skipped/>" : "";
        cases += fmt::format(R"(<testcase classname="shop" name="{}">{}</testcase>)", name,
                             strip[run] == 'F' ? failure : other);
      }
      const std::string stem = fmt::format("{}/run{}", folder, run);
      assay.write(stem + ".xml", "<testsuite name=\"shop\">" + cases + "</testsuite>");
      assay.write(
          stem + ".meta.json",
          dump_json({{"commitSha", std::string(7, commits[run])},
                     {"timestamp", iso_time(1782864000 + (86400.0 * static_cast<double>(run)))},
                     {"seed", run}}));
      files.push_back(stem + ".xml");
    }
    return files;
  }

  void record_shop() {
    record("shop", "aabb",
           {{"broken", "PPFF"}, {"coin", "PFFP"}, {"steady", "PSPP"}, {"wobbly", "FPPP"}});
  }

  std::string verdict_with(const Arguments& flags, const std::string& name) const {
    Arguments arguments{"tests", "explain", name, "shop"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return assay.json(arguments).at("test").at("verdict");
  }

  Program assay;
};

TEST_F(TestsCommands, AnalyzeListsEveryTestByFlakeRateAndThenRuns) {
  record_shop();
  const Json report = assay.json({"tests", "analyze", "shop"}, 1);
  EXPECT_EQ(report.at("totals"), Json::parse(R"({"testcases": 16, "passed": 10, "failed": 5,
                                                 "skipped": 1, "flaky_in_run": 0})"));
  std::string order;
  for (const Json& test : report.at("tests")) {
    order += text_in(test, "name") + ":" + text_in(test, "verdict") + " ";
  }
  EXPECT_EQ(order, "coin:flaky wobbly:flaky broken:regression steady:stable ");
  const Json& wobbly = report["tests"][1];
  EXPECT_EQ(wobbly.at("commits"), Json::parse(R"([
      {"commit": "aaaaaaa", "passed": 1, "failed": 1, "flaky_in_run": 0},
      {"commit": "bbbbbbb", "passed": 2, "failed": 0, "flaky_in_run": 0}])"));
  EXPECT_EQ(wobbly.at("first_seen"), "2026-07-01T00:00:00Z");
  EXPECT_EQ(wobbly.at("last_seen"), "2026-07-04T00:00:00Z");
  EXPECT_EQ(wobbly.at("last_failure"), "2026-07-01T00:00:00Z");
  EXPECT_EQ(wobbly.at("failing_seeds"), Json::array({"0"}));
  const Json& smallest = report.at("clusters").at(2);
  EXPECT_EQ(wobbly.at("signatures"), Json::array({smallest.at("id")}));
  EXPECT_EQ(smallest.at("tests"), Json::array({wobbly.at("id")}));
  EXPECT_EQ(smallest.at("occurrences"), 1);
  EXPECT_TRUE(
      assay.run({"tests", "analyze", "shop"})
          .out.starts_with("5 failures are 3 bugs; one is a new regression; two tests are flaky."));
}

TEST_F(TestsCommands, TheWindowIsTheTwentyOneDaysUpToTheNewestRun) {
  record("shop", std::string(30, 'a'), {{"coin", "PFPF" + std::string(26, 'P')}});
  EXPECT_EQ(verdict_with({}, "coin"), "stable");
  EXPECT_EQ(verdict_with({"--days", "60"}, "coin"), "suspect");
}

TEST_F(TestsCommands, ThresholdsAreSettingsWithKeysOfTheirOwn) {
  record_shop();
  assay.write("assay.toml", "min_runs = 9\nbaseline = \"runs\"\nflake_threshold = 0.6\n");
  EXPECT_EQ(verdict_with({}, "wobbly"), "suspect");
  EXPECT_EQ(verdict_with({}, "steady"), "stable");
  EXPECT_EQ(verdict_with({"--min-test-runs", "4"}, "steady"), "needs_data");
  EXPECT_EQ(verdict_with({"--regression-runs", "3"}, "broken"), "needs_data");
  EXPECT_EQ(assay.run({"tests", "analyze", "shop"}).status, 1);
}

TEST_F(TestsCommands, ShuffledInputGivesTheSameBytes) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    Strips strips;
    for (int test = 0; test < 12; ++test) {
      for (int run = 0; run < 8; ++run) {
        strips[fmt::format("t{}", test)] += std::string_view("PPPFFS-")[random.below(7)];
      }
    }
    Arguments files = record("shop", "aabacbdd", strips);
    assay.write("shop/run3.meta.json", assay.read("shop/run2.meta.json"));
    const auto reports = [&] {
      random.shuffle(files);
      Arguments arguments{"tests", "analyze", "--markdown", "r.md", "--html", "r.html"};
      arguments.insert(arguments.end(), files.begin(), files.end());
      const Finished terminal = assay.run(arguments);
      EXPECT_LT(terminal.status, 2) << terminal.err;
      arguments.emplace_back("--json");
      const std::string json = assay.run(arguments).out;
      return terminal.out + json + assay.read("r.md") + assay.read("r.html");
    };
    EXPECT_EQ(reports(), reports()) << seed;
  }
}

TEST_F(TestsCommands, OnlyANewRegressionFailsTheGate) {
  Strips strips{{"gone", "PFF--"},   {"known", "PFFFF"},   {"mended", "PFFPP"},
                {"steady", "PPPPP"}, {"skipped", "PFFSS"}, {"wobbly", "PPPFP"}};
  record("before", "abb", strips);
  assay.write(
      "printed.json",
      assay.run({"tests", "analyze", "before", "--save-baseline", "saved.json", "--json"}).out);
  record("after", "abbcc", strips);
  for (const char* file : {"saved.json", "printed.json"}) {
    const Json report = assay.json({"tests", "analyze", "after", "--baseline", file});
    EXPECT_EQ(report.at("baseline"), Json::parse(R"({"known": ["shop::known", "shop::skipped"],
        "resolved": ["shop::mended"], "unconfirmed": [], "vanished": ["shop::gone"]})"));
    for (const Json& cluster : report.at("clusters")) {
      EXPECT_EQ(cluster.at("new"), cluster.at("tests")[0] == "shop::wobbly");
    }
  }
  const std::string shown =
      assay.run({"tests", "analyze", "after", "--baseline", "saved.json"}).out;
  EXPECT_TRUE(says(shown, "Resolved regressions (1)\n  shop::mended")) << shown;
  EXPECT_TRUE(says(shown, "(new)")) << shown;

  strips["fresh"] = "PPPFF";
  record("after", "abbcc", strips);
  EXPECT_EQ(assay.json({"tests", "analyze", "after", "--baseline", "saved.json"}, 1)
                .at("new_regressions"),
            Json::array({"shop::fresh"}));
  EXPECT_EQ(assay.json({"tests", "analyze", "after"}, 1).at("new_regressions").size(), 3U);
}

TEST_F(TestsCommands, AKnownRegressionStaysKnownUntilItPasses) {
  assay.write("b.json", read_bytes(source_path("tests/formats/test-baseline-1/baseline.json")));
  record("shop", "a", {{"broken", "F"}});
  const Arguments gate{"tests",  "analyze",         "shop",  "--baseline",
                       "b.json", "--save-baseline", "b.json"};
  EXPECT_EQ(assay.json(gate).at("baseline").at("unconfirmed"), Json::array({"shop::broken"}));
  record("shop", "aa", {{"broken", "FF"}});
  EXPECT_EQ(assay.json(gate).at("baseline").at("known"), Json::array({"shop::broken"}));
}

TEST_F(TestsCommands, AMissingOrForeignBaselineIsRefused) {
  record_shop();
  const auto refusal = [&] {
    const Finished finished = assay.run({"tests", "analyze", "shop", "--baseline", "b.json"});
    EXPECT_EQ(finished.status, 2);
    return finished.err;
  };
  EXPECT_TRUE(says(refusal(), "--allow-missing-baseline"));
  assay.json({"tests", "analyze", "shop", "--baseline", "b.json", "--allow-missing-baseline"}, 1);
  assay.write("b.json", R"({"format": 1, "passed": true})");
  EXPECT_TRUE(says(refusal(), "b.json: not a baseline of tests"));
  assay.write("b.json", R"({"format": 2})");
  EXPECT_TRUE(says(refusal(), "format 2"));
  EXPECT_EQ(assay.run({"tests", "analyze", "--markdown", "shop/run0.xml", "shop/run1.xml"}).status,
            2);
}

TEST_F(TestsCommands, ReportsStayShortAndNamesStayText) {
  Strips strips;
  for (int test = 0; test < 300; ++test) {
    strips[fmt::format("{} @team &lt;img&gt; [x](y) {}", test, std::string(300, '*'))] = "PFF";
  }
  record("shop", "abb", strips);
  EXPECT_LT(std::ranges::count(assay.run({"tests", "analyze", "shop"}).out, '\n'), 80);
  assay.run({"tests", "analyze", "shop", "--markdown", "r.md", "--top", "1000"});
  const std::string markdown = assay.read("r.md");
  EXPECT_TRUE(markdown.starts_with("<!-- assay flaky tests -->\n"));
  EXPECT_LT(markdown.size(), 65536U);
  EXPECT_TRUE(says(markdown, "more not shown"));
  for (const char* markup : {"@team", "<img", "[x]", "****"}) {
    EXPECT_FALSE(says(markdown, markup)) << markup;
  }
}

TEST_F(TestsCommands, ExplainTellsTheStoryRunByRun) {
  record("shop", "aabbc", {{"pay", "PFSFP"}, {"pay_twice", "PPPPP"}});
  const Json story = assay.json({"tests", "explain", "pay", "shop"});
  std::string told;
  for (const Json& run : story.at("runs")) {
    told += text_in(run, "status") + ":" + text_in(run, "change") + " ";
  }
  EXPECT_EQ(told, "passed: failed:flip skipped: failed: passed:now passes ");
  const std::string shown = assay.run({"tests", "explain", "shop::pay", "shop"}).out;
  EXPECT_TRUE(says(shown, "2026-07-02 00:00  aaaaaaa")) << shown;
  EXPECT_TRUE(says(shown, "pay went wrong")) << shown;
}

TEST_F(TestsCommands, ExplainFindsAUniquePartAndSuggestsNearNames) {
  record_shop();
  EXPECT_EQ(verdict_with({}, "WOBB"), "flaky");
  EXPECT_TRUE(says(assay.run({"tests", "explain", "o", "shop"}).err, "fits 4 tests"));
  const Finished typo = assay.run({"tests", "explain", "wobly", "shop"});
  EXPECT_EQ(typo.status, 2);
  EXPECT_TRUE(says(typo.err, "did you mean \"shop::wobbly\"?")) << typo.err;
}

}  // namespace
}  // namespace assay::flaky
