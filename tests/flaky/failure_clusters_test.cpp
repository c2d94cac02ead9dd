#include "flaky/clusters/failure_clusters.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "flaky/clusters/fingerprint.h"
#include "support/random.h"
#include "support/text/text.h"
#include "tests/kit/model_server.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using Failures = std::vector<TestFailure>;
using Failed = std::map<std::string, TestFailure>;  // One run, by test.

TestHistory history_of(const std::vector<Failed>& runs) {
  TestHistory history;
  for (const Failed& run : runs) {
    history.runs.emplace_back();
    for (const auto& [id, failure] : run) {
      const auto test = static_cast<std::uint32_t>(
          std::ranges::find(history.tests, id, &TestName::id) - history.tests.begin());
      if (test == history.tests.size()) history.tests.push_back({.id = id});
      history.runs.back().results.push_back(
          {test, static_cast<std::uint32_t>(history.failures.size()), TestStatus::failed});
      history.failures.push_back(failure);
    }
  }
  return history;
}

std::vector<FailureCluster> clusters_of(const std::vector<Failed>& runs) {
  return cluster_failures(history_of(runs), {});
}

// Each failure is another test's.
std::size_t bugs_in(const Failures& failures, const ClusterSettings& settings = {}) {
  Failed run;
  for (const TestFailure& failure : failures) run[fmt::format("t{:03}", run.size())] = failure;
  return cluster_failures(history_of({run}), settings).size();
}

TestFailure said(const std::string& message) { return {.message = message}; }
TestFailure traced(const std::string& trace) { return {.trace = trace}; }

struct RunnerTrace {
  const char* form;  // {0} is the test, {1} a number, {2} a folder, {3} the function at fault.
  const char* place;
};

const std::vector<RunnerTrace>& runner_traces() {
  static const std::vector<RunnerTrace> traces{
      {"def test_{0}():\n>       {3}({1})\n\ntests/test_{0}.py:{1}: \n_ _ _ _ _\n\n"
       "    def {3}(n):\n>       raise ValueError(n)\nE       ValueError: no rate for <Cart at "
       "0x7f{1}>\n\n{2}/cart.py:{1}: ValueError",
       "cart.py total"},
      {"Traceback (most recent call last):\n  File \"{2}/test_{0}.py\", line {1}, in test_{0}\n"
       "    {0}()\n  File \"{2}/cart.py\", line {1}, in {3}\n    {0} = 1\nValueError: no rate",
       "cart.py total"},
      {"java.lang.IllegalStateException: no rate for Cart@1b6d{1}\n\tat "
       "shop.Cart.{3}(Cart.java:{1})"
       "\n\tat shop.CartTest.{0}(CartTest.java:{1})\n\tat java.base/java.lang.Thread.run(Thread."
       "java:{1})",
       "Cart.java shop.Cart.total"},
      {"TypeError: no rate after {1}ms\n    at Object.{3} ({2}/cart.js:{1}:9)\n    at Object."
       "<anonymous> ({2}/{0}.test.js:{1}:3)\n    at run ({2}/node_modules/jest/run.js:1:1)",
       "cart.js total"},
      {"  [chromium] › {0}.spec.ts:{1}:5 › {0} ─────\n\n    Error: no rate\n\n    > {1} | {0}();\n"
       "         |  ^\n        at {3} ({2}/cart.ts:{1}:9)\n        at {2}/{0}.spec.ts:{1}:3",
       "cart.ts total"},
      {"=== RUN   Test{0}\n--- FAIL: Test{0} (0.{1}s)\npanic: no rate\n\ngoroutine {1} [running]:\n"
       "testing.tRunner.func1()\n\t/usr/local/go/src/testing/testing.go:{1} +0x{1}\n"
       "example.com/shop.{3}(0xc000{1})\n\t{2}/cart.go:{1} +0x1d\nexample.com/shop.Test{0}(0x1)\n"
       "\t{2}/{0}_test.go:{1} +0x2",
       "cart.go shop.total"},
      {"thread 'tests::{0}' panicked at {2}/{3}.rs:{1}:5:\nno rate\nnote: run with "
       "`RUST_BACKTRACE=1`",
       "total.rs "},
      {"Failure/Error: {0}\n\nArgumentError:\n  no rate\n{2}/cart.rb:{1}:in `{3}'\n"
       "./spec/{0}_spec.rb:{1}:in `block (2 levels) in <top (required)>'",
       "cart.rb total"},
      {"CartTest::test{0}\nRuntimeException: no rate\n\n{2}/{3}.php:{1}\n{2}/CartTest.php:{1}",
       "total.php "},
      {"System.InvalidOperationException : no rate\n   at Shop.Cart.{3}(Int32 n) in {2}\\Cart.cs:"
       "line {1}\n   at Shop.CartTests.{0}() in {2}\\CartTests.cs:line {1}",
       "Cart.cs Shop.Cart.total"},
      {"{2}/{3}.cc:{1}\nValue of: has_rate()\n  Actual: false\nExpected: true", "total.cc "},
  };
  return traces;
}

TEST(FailureClusters, OneFaultInTwentyTestsIsOneClusterAndAnotherFunctionIsAnother) {
  for (const RunnerTrace& runner : runner_traces()) {
    const auto failure = [&](int test, const char* function) {
      return traced(fmt::format(fmt::runtime(runner.form), std::string(3, char('g' + test)),
                                395 + test, test % 2 == 0 ? "/home/ci/a" : "C:\\b\\c", function));
    };
    Failures failures;
    for (int test = 0; test < 20; ++test) failures.push_back(failure(test, "total"));
    EXPECT_EQ(failure_fingerprint(failures[0]).place, runner.place);
    EXPECT_EQ(bugs_in(failures), 1) << failures[0].trace;
    failures.push_back(failure(0, "discount"));
    EXPECT_EQ(bugs_in(failures), 2) << failures[0].trace;
  }
}

TEST(FailureClusters, SharedFramesDoNotMergeDifferentErrors) {
  std::string frames;
  for (char name = 'a'; name <= 'z'; ++name) {
    frames += fmt::format("\n\tat house.runner.Step.{}(Step.java:1)", name);
  }
  EXPECT_EQ(bugs_in({traced("IllegalStateException: cart is empty" + frames),
                     traced("IllegalStateException: user is locked" + frames),
                     traced("IllegalStateException: cart is locked" + frames)}),
            3);
}

TEST(FailureClusters, WhatEveryTestPrintsFirstIsNotTheError) {
  std::string printed;
  for (char step = 'g'; step <= 'z'; ++step) printed += fmt::format("loading part {}\n", step);
  EXPECT_EQ(bugs_in({traced(printed + "the cart is odd"), traced(printed + "the user is odd")}), 2);
  const std::string panic = "thread 'a' panicked at src/cart.rs:1:1:\n";
  EXPECT_EQ(bugs_in({traced(printed + panic + "no rate"), traced(panic + "no rate")}), 1);
  EXPECT_EQ(bugs_in({traced(printed + panic + "no rate"), traced(printed + panic + "no tax")}), 2);
}

TEST(FailureClusters, StockPhrasesDoNotMergeDifferentErrors) {
  const std::string stock = "\nFailed asserting that 19 matches expected 20.";
  EXPECT_EQ(bugs_in({said("We expect 20 warnings" + stock), said("We expect 1 notice" + stock)}),
            2);
}

TEST(FailureClusters, TheRootCauseCounts) {
  const std::string wrapper =
      "java.lang.IllegalStateException: Failed to load the application context for the merged "
      "configuration\n\tat org.springframework.Loader.load(Loader.java:1)\nCaused by: ";
  EXPECT_EQ(bugs_in({traced(wrapper + "java.io.IOException: a\n\tat shop.Db.open(Db.java:1)"),
                     traced(wrapper + "java.io.IOException: a\n\tat shop.Mail.open(Mail.java:1)")}),
            2);
}

TEST(FailureClusters, ClassesAndCodesNeverMergeAtAnyThreshold) {
  const std::string rest = " while the client was loading the list of open orders for the shop";
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"TypeError: bad", "RangeError: bad"},
      {"HTTP 500", "HTTP 503"},
      {"Request failed with status code 401", "Request failed with status code 403"},
      {"expected:<200> but was:<404>", "expected:<200> but was:<500>"},
      {"assert 404 == 200", "assert 500 == 200"},
      {"Expected: 200\nReceived: 502", "Expected: 200\nReceived: 504"},
      {"read ECONNRESET", "read ETIMEDOUT"},
      {"exit code 1", "exit code 137"},
      {"connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED 127.0.0.1:6379"}};
  for (const auto& [a, b] : pairs) {
    EXPECT_EQ(bugs_in({said(a + rest), said(b + rest), said(a + rest)}, {.similarity = 0.1}), 2)
        << a;
  }
  EXPECT_EQ(bugs_in({{"a.Timeout", rest, ""}, {"a.Refused", rest, ""}}), 2);
}

TEST(FailureClusters, WhatVariesFromRunToRunGoes) {
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"refused by 10.0.0.1:41234 after 1.5s", "refused by 10.2.0.17:50111 after 503 ms"},
      {"no order 3f2b8c1e-0a4d-4e6f-9b1a-7c5d2e8f0a11",
       "no order 00000000-aaaa-4e6f-9b1a-7c5d2e8f0abc"},
      {"cannot open /tmp/tmpab_x9zq/rates.csv", "cannot open data\\rates.csv"},
      {"stale since 2026-07-01T10:00:00Z", "stale since 2026-08-11T23:59:01Z"},
      {"no order 404", "no order 17"},
      {"basket: got 3, want 4", "basket: got 12, want 1.5"},
      {"GET https://shop.test/a?b=1 gave 503", "GET https://shop.test/orders/7 gave 503"}};
  for (const auto& [a, b] : pairs) EXPECT_EQ(bugs_in({said(a), said(b)}), 1) << a;
}

TEST(FailureClusters, ADatabaseThatIsDownIsOneBugWhereverItIsMet) {
  const std::string error = "Error: connect ECONNREFUSED 127.0.0.1:5432\n at ";
  EXPECT_EQ(bugs_in({traced(error + "load (a/users.js:1:1)"), traced(error + "save (b.js:1:1)")}),
            1);
}

TEST(FailureClusters, FailuresThatSayNothingAreOneBugATest) {
  for (const char* text :
       {"", " \n", "Failed", "assert False", "assert 3 == 4",
        "E   assert [1] == [3]\nE   \nE   At index 0 diff: 1 != 3\nE   Use -v to get more diff",
        "Error: expect(received).toBe(expected)\nExpected: 1\nReceived: 2",
        "Test timeout of 30000ms exceeded."}) {
    TestHistory history = history_of({{{"a", said(text)}, {"b", said(text)}}, {{"a", said(text)}}});
    history.runs[0].results[1].failure = 0;  // Equal failures are stored once.
    const std::vector<FailureCluster> clusters = cluster_failures(history, {});
    ASSERT_EQ(clusters.size(), 2) << text;
    EXPECT_EQ(clusters[0].occurrences, 2);
    EXPECT_NE(clusters[0].id, clusters[1].id);
  }
}

// Twenty words, of which the last `changed` are others.
TestFailure drifted(int changed) {
  std::string message;
  for (char word = 0; word < 20; ++word) {
    message += std::string(word < 20 - changed ? 2 : 3, static_cast<char>('g' + word)) + ' ';
  }
  return said(message);
}

TEST(FailureClusters, AChainDoesNotJoinUnlikeEnds) {
  EXPECT_EQ(bugs_in({drifted(0), drifted(2)}), 1);
  EXPECT_EQ(bugs_in({drifted(2), drifted(4)}), 1);
  EXPECT_EQ(bugs_in({drifted(0), drifted(4)}), 2);
  const auto clusters = clusters_of({{{"b", drifted(2)}}, {{"a", drifted(0)}, {"c", drifted(4)}}});
  ASSERT_EQ(clusters.size(), 2);
  EXPECT_NE(clusters[0].id, clusters[1].id);
}

TEST(FailureClusters, TheHeadWeighsDoubleUnlessAskedNotTo) {
  const auto called_by = [](const std::string& caller) {
    return traced(
        fmt::format("{0}\n at total (cart.js:1:1)\n at {1} ({1}.js:1:1)\n at main ({1}.js:2:1)",
                    drifted(caller == "pay" ? 0 : 1).message, caller));
  };
  // They share 19 of 23 pairs of words, the place's 4 tokens, and none of 4 callers: 42/54 or
  // 23/31.
  const Failures failures{called_by("pay"), called_by("ship")};
  EXPECT_EQ(bugs_in(failures, {.similarity = 0.76}), 1);
  EXPECT_EQ(bugs_in(failures, {.similarity = 0.76, .uniform = true}), 2);
}

TEST(FailureClusters, AnIdOutlastsEveryRunTestAndWordingThatItBeganWith) {
  const std::string id = clusters_of({{{"a", drifted(0)}}}).at(0).id;
  const Failed others{{"x", said("KeyError: 'user'")}, {"y", drifted(1)}};
  for (const std::vector<Failed>& window : std::vector<std::vector<Failed>>{
           {{{"a", drifted(0)}}, others}, {others, {{"z", drifted(2)}}}, {{{"z", drifted(2)}}}}) {
    EXPECT_EQ(clusters_of(window).at(0).id, id);
  }
  EXPECT_NE(clusters_of({{{"a", said("KeyError: 'user'")}}}).at(0).id,
            clusters_of({{{"a", said("KeyError: 'cart'")}}}).at(0).id);
}

TEST(FailureClusters, EveryFailureIsInOneClusterWhateverTheOrder) {
  Random random(1);
  const auto outline = [](const TestHistory& history) {
    std::map<std::string, std::set<std::string>> tests;
    std::size_t occurrences = 0;
    const std::vector<FailureCluster> clusters = cluster_failures(history, {});
    for (const FailureCluster& cluster : clusters) {
      for (const std::uint32_t test : cluster.tests)
        tests[cluster.id].insert(history.tests[test].id);
      occurrences += cluster.occurrences;
    }
    EXPECT_EQ(occurrences, history.failures.size());
    EXPECT_EQ(tests.size(), clusters.size());
    EXPECT_TRUE(std::ranges::is_sorted(clusters, std::greater(), &FailureCluster::occurrences));
    return tests;
  };
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<Failed> runs(3);
    for (int at = 0; at < 30; ++at) {
      runs[random.below(3)][std::to_string(at)] = drifted(static_cast<int>(random.below(20)));
    }
    TestHistory history = history_of(runs);
    const auto before = outline(history);
    for (TestRun& run : history.runs) std::ranges::reverse(run.results);
    EXPECT_EQ(outline(history), before);
  }
}

TEST(FailureClusters, ABlankLineDoesNotEndWhatPytestSays) {
  EXPECT_EQ(failure_fingerprint(traced("E   assert cart == []\nE   \nE   Use -v")).title,
            "assert cart == [] Use -v");
}

TEST(FailureClusters, AMessageThatTheTraceLacksIsTheHead) {
  const TestFailure failure{"shop.RateError", "no rate for this kind of cart",
                            "at total (a.js:1:1)"};
  EXPECT_EQ(failure_fingerprint(failure).title, "RateError: no rate for this kind of cart");
}

TEST(FailureClusters, ATestsStoryNamesItsOwnClusterForAFailureWithNoText) {
  const Program assay;
  assay.write("r.xml", R"(<testsuite><testcase name="cart"><failure/></testcase>
                          <testcase name="user"><failure/></testcase></testsuite>)");
  const Json clusters =
      Json::parse(assay.run({"tests", "analyze", "r.xml", "--json"}).out)["clusters"];
  ASSERT_EQ(clusters.size(), 2);
  for (const Json& cluster : clusters) {
    const Finished told = assay.run({"tests", "explain", cluster["tests"][0], "r.xml", "--json"});
    EXPECT_NE(told.out.find(cluster["id"].get<std::string>()), std::string::npos) << told.out;
  }
}

// Three bugs, each a regression, and a model that is asked about them.
class ClusterCauses : public testing::Test {
 protected:
  ClusterCauses() {
    const std::string report = R"(<testsuite name="s">
      <testcase name="a"><failure message="connect ECONNREFUSED 10.0.0.1:5432"/></testcase>
      <testcase name="b"><failure message="connect ECONNREFUSED 10.0.0.2:5432"/></testcase>
      <testcase name="c"><failure message="KeyError: 'user'"/></testcase>
      <testcase name="d"><failure/></testcase></testsuite>)";
    assay.write("h/a1b2c3d_2026-07-01T10-00/r.xml", report);
    assay.write("h/a1b2c3d_2026-07-02T10-00/r.xml", report);
    std::ranges::copy(server.environment(), std::back_inserter(assay.environment));
    server.model = [](const Asked&) {
      return Said{R"({"label": "network_timeout", "confidence": 0.9, "citations": [],
                      "explanation": "The database\nis down."})"};
    };
  }

  // Holds that all but the causes is as without a classifier.
  Json analyzed(const Arguments& flags, int warnings = 0) const {
    Arguments arguments{"tests", "analyze", "h", "--json"};
    const Json plain = Json::parse(assay.run(arguments).out);
    std::ranges::copy(flags, std::back_inserter(arguments));
    const Finished done = assay.run(arguments);
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(std::ranges::count(done.err, '\n'), warnings) << done.err;
    Json result = Json::parse(done.out);
    Json rest = result;
    rest["causes"] = nullptr;
    for (Json& cluster : rest["clusters"]) cluster["cause"] = nullptr;
    EXPECT_EQ(rest, plain);
    return result;
  }

  Program assay;
  ModelServer server;
};

TEST_F(ClusterCauses, AModelGivesEachClusterWithTextOneLine) {
  const Json result = analyzed({"-c", "ollama:small"});
  EXPECT_EQ(result["clusters"][0]["cause"], "network_timeout: The database is down.");
  EXPECT_EQ(server.replies(), 2);
}

TEST_F(ClusterCauses, RulesDoTooAndTheReportSaysHowManyWereAsked) {
  const Json result = analyzed({"-c", "regex", "--causes", "1"});
  EXPECT_TRUE(result["clusters"][0]["cause"].get<std::string>().starts_with("network_timeout: "));
  EXPECT_TRUE(result["clusters"][1]["cause"].is_null());
  const std::string shown =
      assay.run({"tests", "analyze", "h", "-c", "regex", "--causes", "1"}).out;
  EXPECT_NE(squeeze_space(shown).find("asked about 1 of 3 clusters"), std::string::npos) << shown;
}

TEST_F(ClusterCauses, AutoIsOllamaThenClaudeThenNone) {
  const auto chosen = [&] { return analyzed({"-c", "auto"})["causes"].get<std::string>(); };
  EXPECT_TRUE(chosen().starts_with("Causes by ollama:small:latest"));
  const LoopbackServer no_ollama(
      [](const ServerRequest&) { return ServerResponse{.status = 404}; });
  assay.environment.push_back("OLLAMA_HOST=" + no_ollama.url());
  EXPECT_TRUE(chosen().starts_with("Causes by claude:"));
  EXPECT_EQ(server.asked().back().protocol, Protocol::claude);
  assay.environment.emplace_back("ANTHROPIC_API_KEY=");
  EXPECT_TRUE(chosen().starts_with("No causes"));
}

TEST_F(ClusterCauses, AnyFailureCostsOneWarning) {
  const std::string down = ModelServer().url();
  server.model = [](const Asked&) { return Said{"no verdict"}; };
  for (const std::string& spec :
       Arguments{"ollama:small", "ollama:missing", "ollama:small,url=" + down, "exec:exit 3",
                 "nonsense", "regex,,="}) {
    EXPECT_TRUE(analyzed({"-c", spec}, 1)["clusters"][0]["cause"].is_null()) << spec;
  }
}

TEST_F(ClusterCauses, OneBadReplyLeavesTheOtherCauses) {
  server.model = [good = server.model](const Asked& asked) {
    return asked.turns[0].find("KeyError") == std::string::npos ? good(asked) : Said{"no verdict"};
  };
  EXPECT_FALSE(analyzed({"-c", "ollama:small"}, 1)["clusters"][0]["cause"].is_null());
}

}  // namespace
}  // namespace assay::flaky
