#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "flaky/tests/read_history.h"
#include "support/io/files.h"
#include "support/text/iso_time.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using enum TestStatus;
using Statuses = std::map<std::string, TestStatus>;

std::string test(const std::string& name, const std::string& inside = "",
                 const std::string& class_name = "C") {
  return fmt::format(R"(<testcase classname="{}" name="{}">{}</testcase>)", class_name, name,
                     inside);
}

std::string suite(const std::string& tests, const std::string& attributes = R"(name="C")") {
  return "<testsuite " + attributes + ">" + tests + "</testsuite>";
}

constexpr const char* fails = R"(<failure message="no">trace</failure>)";

Statuses statuses(const TestHistory& history, std::size_t run = 0) {
  Statuses found;
  for (const TestResult& result : history.runs.at(run).results) {
    found[history.tests.at(result.test).id] = result.status;
  }
  return found;
}

class JunitHistory : public testing::Test {
 protected:
  TestHistory read(std::vector<std::string> paths = {""}) {
    for (std::string& path : paths) path = (assay.path() / path).string();
    return read_test_history({.paths = std::move(paths),
                              .limits = limits,
                              .notify = [&](const std::string& text) { warnings += text; }});
  }

  TestHistory of(const std::string& xml) {
    assay.write("one.xml", xml);
    return read({"one.xml"});
  }

  void expect_refused(const std::string& xml, const std::string& words) {
    const std::string error = error_of([&] { of(xml); });
    EXPECT_NE(error.find(words), error.npos) << error;
  }

  void shell(const std::string& command) const {
    ASSERT_TRUE(output_of({"sh", "-c", "cd \"$0\" && " + command, assay.path().string()}));
  }

  Program assay;
  Limits limits;
  std::string warnings;
};

TEST_F(JunitHistory, RealReportsGiveTheirKnownCounts) {
  const auto folder = shared_data("junit");
  if (!folder) GTEST_SKIP() << "../shared/data/junit is absent";
  const Json all = Json::parse(read_bytes(*folder / "counts.json"));
  ASSERT_FALSE(all.empty());
  for (const auto& [file, counts] : all.items()) {
    const TestTotals totals = read({(*folder / file).string()}).totals;
    EXPECT_EQ(counts, (Json{{"testcases", totals.testcases},
                            {"passed", totals.passed},
                            {"failed", totals.failed},
                            {"skipped", totals.skipped}}))
        << file;
    EXPECT_EQ(totals.flaky_in_run, 0) << file;
  }
}

TEST_F(JunitHistory, SurefireAndNextestNameTheirRetries) {
  const TestHistory history = of(
      suite(test("a", R"(<flakyFailure type="T"><stackTrace>at A.a</stackTrace></flakyFailure>)") +
            test("b", "<flakyError/>") + test("c", "<failure/><rerunFailure/>") +
            test("d", "<error/><rerunError/>") +
            test("e", R"(<failure type="flaky failure"/><flakyFailure/>)")));
  EXPECT_EQ(statuses(history), (Statuses{{"C::a", flaky_in_run},
                                         {"C::b", flaky_in_run},
                                         {"C::c", failed},
                                         {"C::d", failed},
                                         {"C::e", flaky_in_run}}));
  EXPECT_EQ(history.failures.at(history.runs[0].results[0].failure).trace, "at A.a");
  EXPECT_EQ(history.totals.passed, 3);
  EXPECT_EQ(history.totals.flaky_in_run, 3);
}

TEST_F(JunitHistory, PytestWritesARetriedFailureAsAnUncountedPass) {
  const std::string teardown = R"(<error message="failed on teardown with x"/>)";
  EXPECT_EQ(statuses(of(suite(test("a") + test("a") + test("b") + test("b", fails) +
                                  test("x", R"(<skipped type="pytest.xfail"/>)"),
                              R"(name="pytest" tests="3")"))),
            (Statuses{{"C::a", flaky_in_run}, {"C::b", failed}, {"C::x", skipped}}));
  EXPECT_EQ(statuses(of(suite(test("a") + test("a") + test("b", fails) + test("b", teardown),
                              R"(name="pytest" tests="3")"))),
            (Statuses{{"C::a", passed}, {"C::b", failed}}));
}

TEST_F(JunitHistory, GoAndGradleRepeatOnlyWhatTheyRanAgain) {
  EXPECT_EQ(statuses(of(suite(R"(<properties><property name="go.version"/></properties>)" +
                              test("TestA", fails) + test("TestB") + test("TestA")))),
            (Statuses{{"C::TestA", flaky_in_run}, {"C::TestB", passed}}));
  EXPECT_EQ(
      statuses(of(suite("<properties/>" + test("a()", fails) + test("[1] true", fails) +
                            test("[1] true") + test("a()") + "<system-out/><system-err/>",
                        R"(name="C" tests="4" skipped="0" failures="2" errors="0" timestamp="" )"
                        R"(hostname="h" time="1")"))),
      (Statuses{{"C::a()", flaky_in_run}, {"C::[1] true", failed}}));
  EXPECT_EQ(statuses(of(suite(test("a()", fails, "p.C") + test("a()", "", "p.C"), "name='p.C'"))),
            (Statuses{{"p.C::a()", flaky_in_run}}));
}

TEST_F(JunitHistory, TwoTestsOfOneNameAreNoRetryInEitherOrder) {
  assay.write("aaaaaaa_2026-07-01T10-00/r.xml", suite(test("a", fails) + test("a")));
  assay.write("aaaaaaa_2026-07-01T11-00/r.xml", suite(test("a") + test("a", fails)));
  assay.write("bbbbbbb_2026-07-01T12-00/r.xml", suite(test("a")));
  const TestHistory history = read();
  EXPECT_EQ(statuses(history, 0), (Statuses{{"C::a", failed}}));
  EXPECT_EQ(statuses(history, 1), (Statuses{{"C::a", failed}}));
  EXPECT_EQ(history.totals.testcases, 5);
}

TEST_F(JunitHistory, ANameThatItsCommitHasOnceElsewhereWasRetried) {
  assay.write("aaaaaaa_2026-07-01T10-00/r.xml", suite(test("a", fails) + test("a")));
  assay.write("aaaaaaa_2026-07-01T11-00/r.xml", suite(test("a")));
  EXPECT_EQ(statuses(read()), (Statuses{{"C::a", flaky_in_run}}));
}

TEST_F(JunitHistory, PlaywrightProjectsAreDifferentTestsAndHostsAreNot) {
  const auto on = [](const std::string& host, const std::string& inside) {
    return suite(test("pays", inside, "a.spec.ts"), R"(name="a.spec.ts" hostname=")" + host + '"');
  };
  const std::string retried = "<system-out>\n[[ATTACHMENT|a/error-context.md]]\n</system-out>";
  const std::string meant = R"(<properties><property name="fail"/></properties>)";
  EXPECT_EQ(statuses(of(R"(<testsuites id="" name="">)" + on("phone", fails) + on("desk", "") +
                        on("tv", retried) + on("watch", meant + retried) + "</testsuites>")),
            (Statuses{{"[desk] a.spec.ts::pays", passed},
                      {"[phone] a.spec.ts::pays", failed},
                      {"[tv] a.spec.ts::pays", flaky_in_run},
                      {"[watch] a.spec.ts::pays", passed}}));
  EXPECT_EQ(statuses(of(R"(<testsuites name="vitest">)" + on("vm-7", "") + "</testsuites>")),
            (Statuses{{"a.spec.ts::pays", passed}}));
}

TEST_F(JunitHistory, GoogleTestAndCtestSayItInAttributes) {
  EXPECT_EQ(statuses(of(suite(R"(
      <testcase name="a" classname="S" file="/b/7/x.cc" status="run" result="completed"/>
      <testcase name="b" classname="S" status="run" result="skipped"/>
      <testcase name="c" classname="S" status="notrun" result="suppressed"/>)",
                              R"(name="S" disabled="1")"))),
            (Statuses{{"S::a", passed}, {"S::b", skipped}, {"S::c", skipped}}));
  const TestHistory history = of(suite(R"(
      <testcase name="a" classname="a" status="fail"><system-out>lost</system-out></testcase>
      <testcase name="b" classname="b" status="disabled"/>)",
                                       R"(name="Linux-g++" disabled="1")"));
  EXPECT_EQ(statuses(history), (Statuses{{"a", failed}, {"b", skipped}}));
  EXPECT_EQ(history.failures.at(0).trace, "lost");
}

TEST_F(JunitHistory, IdsHoldWhatTellsTestsApartAndNothingOfTheMachine) {
  const std::map<std::string, std::string> ids{
      {"C.dll::N.T::a", suite(test("a", "", "N.T"), R"(name="D:\a\7\bin\C.dll")")},
      {"tests/x/a.test.js::a", suite(test("a", "", ""), R"(name="/b/7/tests/x/a.test.js")")},
      {"/api/users::a", suite(test("a", "", "a"), R"(name="/api/users")")},
      {"m.T::a", suite(test("a", "", "m.T"), R"(name="m.T-20260701100000")")},
      {"spec.a::a", suite(test("a", "", "spec.a"), R"(name="rspec3")")},
      {"App.T::a", suite(suite(test("a", "", "App.T"), R"(name="App\T::a")"), R"(name="unit")")},
      {"outer::inner::C::a", suite(suite(test("a"), R"(name="inner")"), R"(name="outer")")},
      {"b/x.test.js::X::a", suite(R"(<testcase name="a" file="b/x.test.js"/>)", R"(name="X")")},
      {"C::a[Cart@...]", suite(test("a[Cart@5f3a4b1c]"))}};
  for (const auto& [id, xml] : ids) EXPECT_EQ(of(xml).tests.at(0).id, id);
}

TEST_F(JunitHistory, FailuresLoseTerminalCodesAndSecrets) {
  const std::string token = "ghp_" + std::string(36, 'a');
  const TestHistory history =
      of(suite(test("&#27;[1ma\x1B[0m", "<failure message='#x1B[31mred#x1B[0m'>\x1B[1mbold\x07" +
                                            std::string(1, '\0') + "<![CDATA[&amp#27;[0m<b> " +
                                            token + "]]></failure>")));
  EXPECT_EQ(history.tests.at(0).id, "C::a");
  EXPECT_EQ(history.failures.at(0).message, "red");
  EXPECT_EQ(history.failures.at(0).trace, "bold <b> ***");
}

TEST_F(JunitHistory, EncodingsAndGzipChangeNothing) {
  const std::string latin = suite(test("caf\xE9"));
  std::string wide = "\xFF\xFE";
  for (const char c : latin) wide += {c, '\0'};
  for (const std::string& xml : {"<?xml version='1.0' encoding='ISO-8859-1'?>" + latin, wide,
                                 "\xEF\xBB\xBF" + suite(test("café"))}) {
    EXPECT_EQ(of(xml).tests.at(0).id, "C::café");
  }
  shell("gzip one.xml");
  EXPECT_EQ(read().tests.at(0).id, "C::café");
}

TEST_F(JunitHistory, BadInputIsRefusedByFileAndLine) {
  expect_refused("<testsuite>\r\n<testcase name='&amp;'/>\r\n<testcase></oops>\n",
                 "one.xml:3: broken");
  expect_refused("", "one.xml:1: broken");
  expect_refused("<TestRun/>", "--logger junit");
  limits.nesting = 2;
  expect_refused(suite("\n" + test("a", fails)), "one.xml:2: elements nest more than 2");
  limits.case_bytes = 20;
  expect_refused(suite(test("a")), "--max-case-size");
  limits = {};
  assay.write("one.meta.json", "{\n\"timestamp\": \"soon\"}");
  expect_refused(suite(""), "one.meta.json:2: timestamp");
  EXPECT_NE(error_of([&] { read({"none/*.xml"}); }).find("no JUnit reports"), std::string::npos);
}

TEST_F(JunitHistory, EveryTruncatedReportIsRefused) {
  const std::string whole = "<testsuites>" + suite(test("a", fails) + test("b")) + "</testsuites>";
  for (std::size_t size = 0; size < whole.size(); ++size) {
    expect_refused(whole.substr(0, size), "broken XML");
  }
}

TEST_F(JunitHistory, TheSidecarComesBeforeTheFolder) {
  assay.write("a1b2c3d_2026-07-01T10-00/deep/r.xml", suite(test("a")));
  assay.write("fffffff_2026-07-01T09-00/r.xml", suite(test("a")));
  assay.write("fffffff_2026-07-01T09-00/r.meta.json",
              R"({"commitSha": "A1B2C3D4E5", "timestamp": "2026-07-02T12:00:00+02:00",
                  "runnerId": "r1", "seed": 42, "dirty": true})");
  const TestHistory history = read();
  ASSERT_EQ(history.runs.size(), 2);
  EXPECT_EQ(iso_time(history.runs[0].time), "2026-07-01T10:00:00Z");
  EXPECT_EQ(history.runs[0].commit, "a1b2c3d4e5");
  const TestRun& last = history.runs[1];
  EXPECT_EQ(iso_time(last.time), "2026-07-02T10:00:00Z");
  EXPECT_EQ(last.commit + last.runner + last.seed, "a1b2c3d4e5r142");
  EXPECT_TRUE(last.dirty);
}

TEST_F(JunitHistory, AShortHashThatCouldBeTwoCommitsIsNeither) {
  assay.write("abcd_2026-07-01T10-00/r.xml", suite(test("a")));
  assay.write("abcd111_2026-07-01T10-01/r.xml", suite(test("a")));
  assay.write("abcd222_2026-07-01T10-02/r.xml", suite(test("a")));
  EXPECT_EQ(read().runs.at(0).commit, "abcd");
}

TEST_F(JunitHistory, ReportsOfOneOriginAreOneRunUnlessTheyOverlap) {
  for (const std::string name : {"linux/a", "linux/b", "mac/a", "mac/b"}) {
    assay.write("aaaaaaa_2026-07-01T10-00/" + name + ".xml",
                suite(test(name.substr(name.size() - 1))));
  }
  for (const std::string shard : {"1", "2"}) {
    assay.write(shard + ".xml", suite(test(shard)));
    assay.write(shard + ".meta.json", R"({"commitSha": "bbbbbbb", "timestamp": 1782990000000})");
  }
  const TestHistory history = read();
  ASSERT_EQ(history.runs.size(), 3);
  for (const TestRun& run : history.runs) EXPECT_EQ(run.results.size(), 2);
  EXPECT_TRUE(history.runs[1].source.ends_with("/mac"));
}

TEST_F(JunitHistory, TheWindowEndsAtTheNewestRunAndOlderFilesAreNotParsed) {
  assay.write("aaaaaaa_2020-06-01T10-00/r.xml", "<broken");
  assay.write("aaaaaaa_2020-07-01T10-00/r.xml", suite(test("a")));
  assay.write("aaaaaaa_2020-07-22T10-00/r.xml", suite(test("a")));
  assay.write("pom.xml", "<project/>");
  const TestHistory history = read();
  EXPECT_EQ(history.runs.size(), 2);
  EXPECT_EQ(history.older_runs, 1);
  EXPECT_NE(warnings.find("pom.xml: not a JUnit report"), warnings.npos);
}

TEST_F(JunitHistory, GlobsFindEachFileOnce) {
  for (const char* name : {"x/r.xml", "x/y/z/r.xml", "x/y/other.xml", "w[1]/r.junit"}) {
    assay.write(name, suite(test("a")));
  }
  shell("ln -s x link && ln -s .. x/up");
  EXPECT_EQ(read({"x/**/r.xml"}).runs.size(), 2);
  EXPECT_EQ(read({"x/**", "x/./r.xml", "link"}).runs.size(), 3);
  EXPECT_EQ(read({"{x,x/y}/*.xml"}).runs.size(), 2);
  EXPECT_EQ(read({"w[1]/*.junit"}).runs.size(), 1);
}

TEST_F(JunitHistory, TheOrderOfPathsChangesNothing) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  std::vector<std::string> paths;
  for (int run = 0; run < 12; ++run) {
    std::string tests;
    for (int i = 0; i < 20; ++i) {
      tests += test(std::to_string(random() % 50), fmt::format("<error>{}</error>", random() % 9));
    }
    paths.push_back(fmt::format("aaaaaaa_2026-07-01T10-0{}/{}.xml", run % 3, run));
    assay.write(paths.back(), suite(tests));
  }
  const auto told = [&] {
    std::string text;
    const TestHistory history = read(paths);
    for (const TestRun& run : history.runs) {
      text += run.source;
      for (const auto& result : run.results)
        text += fmt::format(" {}:{}", result.test, result.failure);
    }
    return text;
  };
  const std::string first = told();
  for (int again = 0; again < 5; ++again) {
    std::ranges::shuffle(paths, random);
    EXPECT_EQ(told(), first);
  }
}

TEST_F(JunitHistory, RecordWritesTheStoredFormat) {
  const Path sample = source_path("tests/formats/test-history-1");
  const Path run = "a1b2c3d_2026-07-01T10-00-00";
  assay.write("report.xml", read_bytes(sample / run / "report.xml"));
  assay.json({"tests", "record", "report.xml", "--commit", "a1b2c3d4e5f6", "--timestamp",
              "2026-07-01T10:00:00Z", "--runner", "linux-1", "--seed", "42", "--dirty"});
  EXPECT_EQ(assay.read("test-history" / run / "report.meta.json"),
            read_bytes(sample / run / "report.meta.json"));
  const TestHistory history = read({sample.string()});
  EXPECT_EQ(history.runs.at(0).commit, "a1b2c3d4e5f6");
  EXPECT_EQ(statuses(history), (Statuses{{"cart::adds", passed}, {"cart::pays", failed}}));
}

TEST_F(JunitHistory, ARecordedReportAndItsOriginalAreOneRun) {
  assay.write("r.xml", suite(test("a")));
  EXPECT_THAT(assay.run({"tests", "analyze"}).err, testing::HasSubstr("assay tests record"));
  assay.json({"tests", "record", "r.xml", "--commit", "a1b2c3d"});
  EXPECT_EQ(assay.json({"tests", "analyze"})["totals"]["testcases"], 1);
  EXPECT_EQ(assay.json({"tests", "analyze", "."})["totals"]["testcases"], 1);
  assay.write("r.xml", suite(test("b")));
  EXPECT_EQ(assay.json({"tests", "analyze", "."})["totals"]["testcases"], 2);
}

TEST_F(JunitHistory, RecordAsksGitAndThenTheCi) {
  assay.environment = {"GITHUB_SHA=", "CI_COMMIT_SHA=abcdef12", "RUNNER_NAME=r9", "JENKINS_URL="};
  assay.write("r.xml", suite(test("a")));
  assay.json({"tests", "record", "r.xml", "--history", "ci"});
  const TestRun run = read({"ci"}).runs.at(0);
  EXPECT_EQ(run.commit + run.runner, "abcdef12r9");

  shell(
      "git init -q && git add r.xml && git -c user.name=t -c user.email=t@example.org "
      "-c commit.gpgsign=false commit -qm t && git rev-parse HEAD >sha && echo >>r.xml");
  const Json filed = assay.json({"tests", "record", "r.xml"}).at("reports").at(0);
  EXPECT_EQ(filed.at("commit").get<std::string>() + "\n", assay.read("sha"));
  EXPECT_EQ(filed.at("dirty"), true);
}

TEST_F(JunitHistory, RecordNeitherOverwritesNorCountsTwice) {
  const Arguments record{"tests", "record", ".", "--commit", "abcdef1"};
  assay.write("a/r.xml", suite(test("a"), R"(timestamp="1")"));
  assay.write("b/r.xml", suite(test("b")));
  assay.json(record);
  shell("touch a/r.xml");
  const Json again = assay.json(record).at("reports");
  ASSERT_EQ(again.size(), 2);
  for (const Json& filed : again) EXPECT_EQ(filed.at("new"), false);
  EXPECT_EQ(read({"test-history"}).runs.size(), 1);

  for (const char* inside : {"", fails}) {
    assay.write("c.xml", suite(test("c", inside)));
    assay.json({"tests", "record", "c.xml", "--history", "h", "--timestamp", "2026-07-01"});
  }
  EXPECT_EQ(statuses(read({"h"}), 0).size() + statuses(read({"h"}), 1).size(), 2);
  EXPECT_EQ(read({"h"}).totals.failed, 1);
}

TEST_F(JunitHistory, RecordFilesNothingIfOneReportIsBroken) {
  assay.write("a.xml", suite(test("a")));
  assay.write("b.xml", "<testsuite>\n<testcase");
  const Finished finished = assay.run({"tests", "record", "a.xml", "b.xml"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_NE(finished.err.find("b.xml:2"), std::string::npos) << finished.err;
  EXPECT_FALSE(std::filesystem::exists(assay.path() / "test-history"));
}

TEST(RecordedReports, AndTestNamesAreMasked) {
  const Program assay;
  const std::string secret = std::string("MadeUp") + "Wq7x";
  assay.write("j.xml", R"(<testsuite><testcase classname="c" name="t[postgres://app:)" + secret +
                           R"(@db]"><failure>DB_PASS=)" + secret +
                           "</failure></testcase></testsuite>");
  assay.json({"tests", "record", "j.xml", "--commit", "abc1234"});
  assay.run({"tests", "analyze", "--markdown", "t.md", "--html", "t.html"});
  std::string written;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(assay.path())) {
    if (entry.is_regular_file() && entry.path().filename() != "j.xml")
      written += read_bytes(entry.path());
  }
  EXPECT_THAT(written, testing::HasSubstr("DB_PASS=***"));
  EXPECT_THAT(written, testing::Not(testing::HasSubstr(secret)));
}

}  // namespace
}  // namespace assay::flaky
