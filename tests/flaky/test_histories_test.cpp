#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "support/text/text.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

// Histories of one test, through the real program.
struct TestHistories : testing::Test, Program {
  static std::string report(char result, const std::string& suite_attributes = "") {
    const std::map<char, std::string> errors{{'F', "ConnectionError: the mirror hung up"},
                                             {'G', "KeyError: 'price'"},
                                             {'H', "KeyError: 'tax'"}};
    const std::string failure =
        result == 'P' ? "" : fmt::format(R"(<failure message="{}"/>)", errors.at(result));
    return fmt::format(R"(<testsuite name="s" {}><testcase name="t">{}</testcase></testsuite>)",
                       suite_attributes, failure);
  }

  // A word is a run: its commit, then P or the letter of an error, then its runner.
  void add(std::string_view story) {
    for (const std::string_view word : split(story, ' ')) {
      const std::string stem = fmt::format("h/{}", ++runs);
      write(stem + ".xml", report(word[1]));
      write(stem + ".meta.json", dump_json({{"commitSha", fmt::format("commit-{}", word[0])},
                                            {"timestamp", 1782864000 + 60 * runs},
                                            {"runnerId", std::string(word.substr(2))}}));
    }
  }

  Json judged(std::string_view story) {
    std::filesystem::remove_all(path() / "h");
    add(story);
    const Finished done = run({"tests", "analyze", "h", "--json"});
    Json test = Json::parse(done.out).at("tests").at(0);
    EXPECT_EQ(done.status, test["verdict"] == "regression" ? 1 : 0) << story;
    return test;
  }

  void expect(const char* verdict, const std::vector<std::string>& stories) {
    for (const std::string& story : stories) {
      const Json test = judged(story);
      EXPECT_EQ(test["verdict"], verdict) << story << ": " << test["reason"];
    }
  }

  int gate(const Arguments& flags) const {
    Arguments arguments{"tests", "analyze", "h"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return run(arguments).status;
  }

  // One letter a commit, each run once.
  static std::string once_each(std::string_view results) {
    std::vector<std::string> words;
    for (const char result : results) words.push_back({char('a' + words.size()), result});
    return join(words, " ");
  }

  const Arguments save{"--save-baseline", "b.json"};
  const Arguments compare{"--baseline", "b.json"};
  int runs = 0;
};

TEST_F(TestHistories, AlwaysFailingOnOnePlatformIsARegressionThere) {
  const Json test = judged("aFwin-1 aPubuntu-2 aPmac-3 bPmac-4 bFwin-5 bPubuntu-6");
  EXPECT_EQ(test["verdict"], "regression");
  EXPECT_EQ(test["platforms"], Json::array({"windows"}));
  EXPECT_EQ(test["flips"], 0);
  EXPECT_EQ(run({"tests", "quarantine", "h"}).status, 0);
  EXPECT_THAT(run({"tests", "explain", "t", "h"}).out, testing::Not(testing::HasSubstr("flip")));
  expect("regression", {"aPwin aPlinux bFwin bPlinux cFwin cPlinux dPlinux ePlinux",
                        "aFlinux-arm64 aPlinux aFlinux-arm64 aPlinux",
                        "aFpy39 aPpy312 bFpy39 bPpy312", "aFx aPy aFx aPy aFx aPy"});
  expect("needs_data", {"aPwin aPlinux bFwin bPlinux"});
  expect("stable", {"aFwin aPlinux bFwin bPlinux cPwin cPlinux",
                    "aFwin aPmac bFwin bPmac cPwin cFmac dPwin dFmac ePwin ePmac"});
}

TEST_F(TestHistories, AFlakeStaysFlakyOnSeveralPlatformsOrMachines) {
  expect("flaky", {"aFwin aPwin aPlinux", "aFwin aPlinux bPwin bFlinux cPwin cPlinux",
                   "aFr1 aPr2 bFr3 bPr4", "aFr1 aFr1 aPr2", "aPr1 aFr2 aPr3 bFr1 bFr2 bPr3"});
  expect("stable", {"aFr1 bFr1 cPr2 dPr2"});
}

TEST_F(TestHistories, ARegressionThatSpreadsToAnotherPlatformIsNew) {
  add("aFwin aPlinux aPmac bFwin bPlinux bPmac");
  EXPECT_EQ(gate(save), 1);
  add("cFwin cFmac cPlinux");
  EXPECT_EQ(gate(compare), 0);
  add("dFwin dFmac dPlinux");
  EXPECT_EQ(gate(compare), 1);
}

TEST_F(TestHistories, ATestOfOnePlatformIsNotRemovedByTheRunsOfAnother) {
  for (const char* run : {"aaaaaaa_2026-07-01", "bbbbbbb_2026-07-02"}) {
    write(
        fmt::format("h/{}/windows.xml", run),
        R"(<testsuite><testcase name="all"/><testcase name="own"><failure/></testcase></testsuite>)");
  }
  write("h/ccccccc_2026-07-03/linux.xml", R"(<testsuite><testcase name="all"/></testsuite>)");
  EXPECT_EQ(gate({}), 1);
}

TEST_F(TestHistories, RecordTakesThePlatformFromItsFlagOrTheCi) {
  for (const char* commit : {"aaaaaaa", "bbbbbbb"}) {
    environment = {"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_NAME=hosted"};
    write("r.xml", report('P'));
    json({"tests", "record", "r.xml", "--history", "h", "--commit", commit});
    write("r.xml", report('F'));
    json({"tests", "record", "r.xml", "--history", "h", "--commit", commit, "--platform", "jdk8"});
  }
  EXPECT_EQ(json({"tests", "analyze", "h"}, 1)["tests"][0]["platforms"], Json::array({"jdk8"}));
}

TEST_F(TestHistories, ThreeSeparateFailuresWithOneErrorMakeASuspect) {
  expect("suspect",
         {once_each("PFPPFPPPFPFPPFPPPFPP"), once_each("FFPFFPFFP"), once_each("FPFPF")});
  expect("stable", {once_each("PFPFPP"), once_each("PFFFFP"), once_each("PFPGPHP"),
                    "aF aF bP cF cF dP eF eF fP"});
}

TEST_F(TestHistories, AKnownFlakeThatFailsTwiceWithItsUsualErrorIsNoRegression) {
  expect("flaky", {"aP aF aP bF bF", "aF aP bF cF", "aFlinux aPlinux aPwin bFwin cFwin cPlinux"});
  expect("suspect", {once_each("PFPFPFPPFF")});
  expect("regression", {"aP aF aP bG bG", "aP aF aP bF bG", "aG aP bH bH", once_each("PFPFPFF"),
                        "aP aF aP aP aP bF bF bF", "aF aP aF aP bF bF cF cF dF"});
}

TEST_F(TestHistories, AChangeIsNotBlamedForWhatTheDefaultBranchAlreadyFails) {
  add("aP bP cG");
  EXPECT_EQ(gate(save), 0);
  add("dG");
  EXPECT_EQ(gate(compare), 0);
  EXPECT_EQ(gate({"--baseline", "b.json", "--save-baseline", "next.json"}), 1);
  add("eH");
  EXPECT_EQ(gate(compare), 1);
}

TEST_F(TestHistories, AReportsOwnTimestampComesBeforeItsFilesTime) {
  const auto window = [&](const char* folder) {
    return json({"tests", "analyze", folder, "--days", "10"})["window"];
  };
  write("r/new.xml", report('P', R"(timestamp="2026-07-02T12:00:00+02:00")"));
  write("r/mid.xml", report('P', R"(hostname="a>b" timestamp='2026-07-01T10:00:00 UTC')"));
  write("r/old.xml", report('P', R"(timestamp="2026-01-01T10:00:00")"));
  EXPECT_EQ(window("r"), Json::parse(R"({"runs": 2, "older_runs": 1, "runs_without_commit": 2,
      "from": "2026-07-01T10:00:00Z", "to": "2026-07-02T10:00:00Z"})"));
  json({"tests", "record", "r/old.xml", "--history", "h"});
  EXPECT_EQ(window("h")["to"], "2026-01-01T10:00:00Z");
  write("r/new.meta.json", R"({"timestamp": "2026-07-03"})");
  EXPECT_EQ(window("r")["to"], "2026-07-03T00:00:00Z");
  write("unset/r.xml", report('P', R"(timestamp="1970-01-01T00:00:00")"));
  EXPECT_GT(text_in(window("unset"), "to"), "2020");
}

// Each trace is the failure of another test. `{0}` stands for that test's own word.
struct OneRun : testing::Test, Program {
  std::string headline(const std::vector<std::pair<int, std::string>>& faults) const {
    std::string cases;
    char letter = 'g';
    for (const auto& [tests, trace] : faults) {
      for (int test = 0; test < tests; ++test) {
        const std::string word(4, letter++);
        cases += fmt::format(R"(<testcase name="{}"><failure><![CDATA[{}]]></failure></testcase>)",
                             word, fmt::format(fmt::runtime(trace), word));
      }
    }
    write("r.xml", "<testsuite>" + cases + "</testsuite>");
    return json({"tests", "analyze", "r.xml"}).at("headline");
  }
};

TEST_F(OneRun, ThreeFaultsInTenTestsAreThreeBugs) {
  EXPECT_THAT(
      headline({{4, "E   ValueError: unknown currency '{0}'\nshop/money.py:3: in rate"},
                {3,
                 "E   OperationalError: no such table: users\nE   [SQL: SELECT {0} FROM users]\n"
                 "shop/{0}.py:9: in load"},
                {3, "Error: connect ECONNREFUSED 10.0.0.1:8080\n at {0} (src/{0}.js:1:1)"}}),
      testing::StartsWith("10 failures are 3 bugs"));
}

TEST_F(OneRun, OneMissingModuleIsOneBugWhoeverImportsIt) {
  for (const char* trace :
       {"shop/{0}.py:1: in <module>\n    import yaml\nE   ModuleNotFoundError: No module named "
        "'yaml'",
        "E   ModuleNotFoundError: No module named 'yaml.{0}'\nshop/{0}.py:1: in load",
        "Cannot find module 'yaml' from 'src/{0}.js'\nRequire stack:\n  src/{0}.js",
        "java.lang.NoClassDefFoundError: org/yaml/Yaml\n\tat shop.{0}.load({0}.java:1)"}) {
    EXPECT_THAT(headline({{3, trace}}), testing::StartsWith("3 failures are 1 bug;")) << trace;
  }
}

TEST_F(OneRun, ErrorsThatOnlyLookAlikeStayApart) {
  for (const char* trace :
       {"E   ModuleNotFoundError: No module named '{0}'\nshop/plugins.py:1: in load",
        "E   KeyError: '{0}'\nshop/{0}.py:1: in load",
        "E   AttributeError: 'NoneType' object has no attribute 'id'\nshop/{0}.py:1: in load",
        "TypeError: Cannot read properties of undefined (reading 'id')\n at {0} (src/{0}.js:1:1)",
        "Error: Timed out 5s waiting for expect(locator).toBeVisible()\nLocator: #{0}",
        "tests/test_a.py:9: in test_{0}\ntests/test_a.py:2: in check\nE   assert '{0}' == 'x'"}) {
    EXPECT_THAT(headline({{3, trace}}), testing::StartsWith("3 failures are 3 bugs")) << trace;
  }
}

TEST_F(OneRun, AScriptsLogIsKnownByItsErrorAndNotByItsOtherLines) {
  const std::string before = "$ ./check {0}\nchecking {0}\n";
  EXPECT_THAT(headline({{3, before + "fatal: a branch named '{0}' already exists"},
                        {2, before + "curl: (18) transfer closed early\nnot ok 1 - {0}"}}),
              testing::StartsWith("5 failures are 2 bugs"));
}

}  // namespace
}  // namespace assay::flaky
