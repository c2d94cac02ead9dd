#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "flaky/clusters/signature.h"
#include "flaky/jobs/digest/trend.h"
#include "flaky/jobs/scan_file.h"
#include "support/text/text.h"
#include "tests/kit/github_server.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr double a_day = 86400;
constexpr double march = 1'772'323'200;  // 2026-03-01.
constexpr const char* reset = "npm error code ECONNRESET\n";
constexpr const char* cart = "FAILED tests/test_cart.py::test_total - assert 3 == 4\n";
constexpr const char* exit_code = "##[error]Process completed with exit code 1.\n";

bool alike(const std::string& a, const std::string& b) {
  return are_alike(signature_of(a), signature_of(b));
}

TEST(FailureSignature, IgnoresWhatDiffersBetweenTwoTimesOfOneError) {
  EXPECT_TRUE(alike("setup\nError: connect ETIMEDOUT 10.1.2.3:443 after 30.2s\n",
                    "other\nError: connect ETIMEDOUT 10.9.8.7:8443 after 4s\n"));
  EXPECT_TRUE(alike("AssertionError: expected 4, got 3", "AssertionError: expected 4, got 2"));
  EXPECT_TRUE(alike(std::string(reset) + cart, std::string(cart) + reset + exit_code));
  EXPECT_TRUE(alike("error: the remote end hung up while we were still reading the pack file",
                    "error: the remote end hung up while we were reading the pack file"));
}

TEST(FailureSignature, TellsTestsHostsStatusesAndAddedErrorsApart) {
  const std::string timeout = "TimeoutError: the page did not load in the time that it was given\n";
  EXPECT_FALSE(alike("FAILED a.py::test_one\n" + timeout, "FAILED a.py::test_two\n" + timeout));
  EXPECT_FALSE(alike("FAILED a.py::test_case_1\n", "FAILED a.py::test_case_2\n"));
  EXPECT_FALSE(alike("● the cart of a user who is signed in and has a coupon adds tax\n",
                     "● the cart of a user who is signed in and has a coupon drops tax\n"));
  EXPECT_FALSE(alike("error: failed to get https://a.example/x",
                     "error: failed to get https://b.example/x"));
  EXPECT_FALSE(alike("error: the server that we asked for the file replied with status 503",
                     "error: the server that we asked for the file replied with status 404"));
  EXPECT_FALSE(alike(reset, std::string(reset) + "error: expected a semicolon\n"));
}

TEST(FlakeTrend, NeedsMoreThanAFewEventsAndComparesRates) {
  const auto direction = [](FlakeRate before, FlakeRate after) {
    return name_of(trend_between(before, after).direction);
  };
  EXPECT_EQ(direction({0, 1000}, {2, 10}), "too_few");
  EXPECT_EQ(direction({2, 100}, {0, 100}), "too_few");
  EXPECT_EQ(direction({0, 100}, {3, 100}), "new");
  EXPECT_EQ(direction({0, 5}, {3, 100}), "too_few");
  EXPECT_EQ(direction({3, 100}, {0, 100}), "gone");
  EXPECT_EQ(direction({1, 100}, {6, 100}), "steady");  // p = 8/128.
  EXPECT_EQ(direction({1, 100}, {7, 100}), "rising");  // p = 9/256.
  EXPECT_EQ(direction({7, 100}, {1, 100}), "falling");
  EXPECT_EQ(direction({10, 100}, {40, 400}), "steady");
  EXPECT_EQ(direction({0, 0}, {9, 100}), "unknown");
}

// Two weeks of ten builds a day.
class FlakyScan : public testing::Test {
 protected:
  FlakyScan() {
    scan.summary.repository = GitHubServer::repository;
    scan.summary.since = march;
    scan.summary.until = march + 14 * a_day;
    for (int at = 0; at < 140; ++at) {
      Build& build = scan.builds.emplace_back();
      build.workflow = "CI";
      build.created = march + at * a_day / 10;
    }
  }

  FailedJob& flake(double days, const std::string& log, const std::string& name = "test",
                   double waiting = 600) {
    FailedJob& job = scan.flaky.emplace_back();
    const double start = march + days * a_day;
    job.workflow = "CI";
    job.job = name;
    job.sha = "c" + std::to_string(days);
    job.branch = "main";
    job.url = "https://github.example/job/1";
    job.tries = {{1, 1, 1, "failure", start, start + 60},
                 {2, 1, 2, "success", start + waiting - 60, start + waiting}};
    job.passed_job_id = 2;
    job.log = log.empty() ? LogState::expired : LogState::kept;
    job.excerpt = log;
    job.reruns = 1;
    job.waiting_seconds = waiting;
    job.compute_seconds = 120;
    return job;
  }

  Arguments command(const std::string& verb, Arguments flags) const {
    write_scan(program.path() / "scan.json", scan);
    flags.insert(flags.begin(), {"ci", verb, "scan.json"});
    return flags;
  }
  Json report(const Arguments& flags = {}) const { return program.json(command("report", flags)); }
  std::string text(const std::string& format, Arguments flags = {}) const {
    flags.insert(flags.end(), {"--format", format});
    const Finished done = program.run(command("report", flags));
    EXPECT_EQ(done.status, 0) << done.err;
    return done.out;
  }

  Program program;
  Scan scan;
};

TEST_F(FlakyScan, RanksGroupsByWaitingAndCountsOneBuildsOverlapOnce) {
  flake(1, reset, "linux", 600);
  flake(1, reset, "windows", 900);
  flake(2, reset, "linux", 300);
  flake(3, cart, "linux", 1500);
  const Json json = report();
  ASSERT_EQ(json["groups"].size(), 2);
  EXPECT_EQ(json["groups"][0]["waiting_seconds"], 1500);
  EXPECT_EQ(json["groups"][1]["waiting_seconds"], 1200);
  EXPECT_EQ(json["groups"][1]["jobs"], Json({"CI / linux", "CI / windows"}));
  EXPECT_EQ(json["jobs"][0]["waiting_seconds"], 2400);
  EXPECT_EQ(json["days"].size(), 14);
  EXPECT_EQ(json["days"][1]["waiting_seconds"], 900);
  EXPECT_EQ(json["conclusion"],
            "Flaky jobs hit 3 of 140 builds (2.1%), and cost 45 min of waiting and 8 min of "
            "compute. The second half had none.");
  EXPECT_THAT(text("markdown"), HasSubstr("assay ci classify"));
}

TEST_F(FlakyScan, GroupsFailuresThatSayNothingOnlyWithinTheirJob) {
  for (const char* log : {"", exit_code, "##[error]The operation was canceled.\n"}) {
    flake(1, log, "linux");
    flake(2, log, "linux");
    flake(3, log, "windows");
  }
  EXPECT_EQ(report()["groups"].size(), 6);
  EXPECT_THAT(text("digest"), HasSubstr("The log has expired for 3 flaky failures"));
}

TEST_F(FlakyScan, TakesTheTrendFromHalvesAPeriodOrAnEarlierScan) {
  for (const double days : {1, 2, 3}) flake(days, cart);
  for (const double days : {8, 9, 10}) flake(days, reset, "test", 900);
  const Json halves = report();
  EXPECT_EQ(halves["groups"][0]["trend"]["direction"], "new");
  EXPECT_EQ(halves["groups"][1]["trend"]["direction"], "gone");
  EXPECT_EQ(halves["total"]["trend"]["direction"], "steady");

  const Json week = report({"--period", "7"});
  ASSERT_EQ(week["groups"].size(), 1);
  EXPECT_EQ(week["total"]["builds"], 70);
  EXPECT_EQ(week["gone"][0]["id"], halves["groups"][1]["id"]);

  // The earlier scan overlaps this one, and what both hold counts once.
  write_scan(program.path() / "old.json", scan);
  scan.summary.since = march + 7 * a_day;
  scan.flaky.erase(scan.flaky.begin(), scan.flaky.begin() + 3);
  scan.builds.erase(scan.builds.begin(), scan.builds.begin() + 70);
  EXPECT_EQ(report({"--previous", "old.json"})["groups"], week["groups"]);
  EXPECT_EQ(report()["groups"][0]["id"], week["groups"][0]["id"]);

  scan.summary.repository = "acme/other";
  EXPECT_THAT(program.run(command("report", {"--previous", "old.json"})).err,
              HasSubstr("the previous scan is of acme/widgets"));
}

TEST_F(FlakyScan, CallsNothingNewThatExpiredLogsOrAPartialScanMayHide) {
  for (const double days : {8, 9, 10}) flake(days, reset, "test", 900);
  scan.summary.partial = "the rate limit was reached";
  EXPECT_EQ(report()["groups"][0]["trend"]["direction"], "unknown");
  scan.summary.partial = "";
  for (const double days : {1, 2, 3}) flake(days, "");
  EXPECT_EQ(report()["groups"][0]["trend"]["direction"], "unknown");
}

TEST_F(FlakyScan, HasAnEmptyDigestOnlyForAWholeScanOfACleanPeriod) {
  flake(1, reset);
  EXPECT_THAT(text("digest"), StartsWith("<!-- assay flaky digest -->\n"));
  EXPECT_EQ(text("digest", {"--period", "7"}), "");
  EXPECT_EQ(report({"--period", "7"})["clean"], true);
  scan.summary.partial = "the rate limit was reached";
  scan.summary.demo = true;
  EXPECT_THAT(text("digest", {"--period", "7"}), HasSubstr("the rate limit was reached"));
  EXPECT_THAT(text("issue"), HasSubstr("demo data"));
  EXPECT_EQ(report({"--period", "7"})["clean"], false);
}

TEST_F(FlakyScan, WritesAnIssueForTheWorstOrTheChosenGroup) {
  Diagnosis& diagnosis = flake(1, reset, "test", 900).diagnosis.emplace();
  diagnosis.label = "network";
  diagnosis.citations = {"code ECONNRESET"};
  diagnosis.mitigation = "Retry the download.";
  flake(2, cart);
  const std::string worst = text("issue");
  EXPECT_THAT(worst, StartsWith("# Flaky: npm error code ECONNRESET\n"));
  EXPECT_THAT(worst, HasSubstr("**Mitigation:** Retry the download."));
  EXPECT_THAT(worst, HasSubstr("```text\ncode ECONNRESET\n```"));
  EXPECT_THAT(worst, Not(HasSubstr("test_total")));
  EXPECT_THAT(text("issue", {"--top", "2"}), HasSubstr("test_total"));
  EXPECT_THAT(text("issue", {"--group", report()["groups"][1]["id"]}),
              StartsWith("# Flaky: FAILED"));
  EXPECT_THAT(program.run(command("report", {"--group", "xyz"})).err,
              HasSubstr("has the id 'xyz'"));
  EXPECT_EQ(program.run(command("report", {"-o", "scan.json"})).status, 2);
}

// What CommonMark leaves outside fenced blocks.
std::string outside_fences(const std::string& markdown) {
  std::string outside;
  std::size_t open = 0;
  for (const std::string_view whole : split(markdown, '\n')) {
    const std::string_view line = trim(whole);
    const std::size_t ticks = std::min(line.find_first_not_of('`'), line.size());
    if (open == 0 && ticks >= 3) {
      open = ticks;
    } else if (open == 0) {
      outside.append(line) += '\n';
    } else if (ticks >= open && ticks == line.size()) {
      open = 0;
    }
  }
  EXPECT_EQ(open, 0);
  return outside;
}

TEST_F(FlakyScan, KeepsLogsAndNamesAsText) {
  const std::string odd = "@dev #12 GH-12 ![i](//x.example) <img> a|b\r\n```\n````\n@dev";
  FailedJob& job = flake(1, "error: " + odd, odd);
  job.workflow = job.branch = job.failed_step = scan.summary.partial = odd;
  job.url = "javascript:void(0)";
  scan.summary.url = "https://github.example/a) @dev";
  Diagnosis& diagnosis = job.diagnosis.emplace();
  diagnosis.label = diagnosis.explanation = diagnosis.mitigation = odd;
  diagnosis.citations = {odd, "```"};
  program.write("job.log", job.excerpt);
  for (const std::string& markdown :
       {text("markdown"), text("digest"), text("issue"),
        program.run(command("match", {"job.log", "--job", odd})).out}) {
    const std::string outside = outside_fences(markdown);
    EXPECT_THAT(outside, HasSubstr("@&#8203;dev"));
    for (const char* live : {"@dev", "#12", "GH-12", "![", "<img", "a|b", "javascript:", "\r"}) {
      EXPECT_THAT(outside, Not(HasSubstr(live)));
    }
  }
}

TEST_F(FlakyScan, FitsGitHubsLimitAndSaysWhatWasCut) {
  for (int at = 0; at < 60; ++at) {
    std::string log;
    for (int line = 0; line < 70; ++line) {
      log += "FAILED test_" + std::to_string(at) + " " + std::string(line + 1, 'x') + " " +
             std::string(500, '@') + "\n";
    }
    flake(at / 10.0, log, std::string(300, '@') + std::to_string(at));
  }
  for (const char* format : {"digest", "issue"}) {
    const std::string markdown = text(format, {"--top", "60"});
    EXPECT_LT(markdown.size(), 65'536);
    EXPECT_THAT(outside_fences(markdown), HasSubstr("smaller groups."));
    EXPECT_THAT(markdown, HasSubstr("**Cost:**"));
  }
}

TEST_F(FlakyScan, MatchesAnErrorAndNotAJobsName) {
  flake(1, reset);
  flake(2, reset).reruns = 3;
  flake(3, reset);
  flake(4, exit_code);
  scan.failed.push_back(scan.flaky.front());
  scan.failed.back().tries.back().conclusion = "failure";
  program.write("known.log", std::string("2026-03-20T10:00:00.1234567Z ") + reset);
  const std::string comment = program.run(command("match", {"known.log"})).out;
  EXPECT_THAT(comment, StartsWith("<!-- assay known flakes -->\n"));
  EXPECT_THAT(comment, HasSubstr("Seen 3 times, last on 2026-03-04. A rerun helps: it passed at "
                                 "the first rerun 2 of 3 times. But the same error also stayed"));
  program.write("other.log", std::string(reset) + cart);
  const Finished other = program.run(command("match", {"other.log", "--job", "test"}));
  EXPECT_EQ(other.out, "");
  EXPECT_THAT(other.err, HasSubstr("has been flaky (4 times), but with another error"));
  program.write("silent.log", exit_code);
  EXPECT_EQ(program.json(command("match", {"silent.log", "--job", "test"}))["matches"], 0);
  EXPECT_EQ(program.run(command("match", {})).status, 2);
}

TEST_F(FlakyScan, MatchesTheFailedJobsOfARun) {
  flake(1, reset);
  GitHubServer github;
  github.direct(program.environment);
  StagedAttempt attempt;
  attempt.jobs = {
      {.name = "build", .conclusion = "failure", .log = reset},
      {.name = "test", .conclusion = "failure", .log = cart},
      {.name = "old", .conclusion = "failure", .log = reset, .log_is = StagedJob::Log::expired},
      {.name = "green", .log = reset}};
  const std::string run = std::to_string(github.add_run({"abc", {attempt}}));
  const Json json = program.json(
      command("match", {"--repo", GitHubServer::repository, "--run", run, "-o", "comment.md"}));
  ASSERT_EQ(json["failures"].size(), 3);
  EXPECT_EQ(json["failures"][1]["flakes_of_job"], 1);
  EXPECT_EQ(json["failures"][2]["has_log"], false);
  const std::string comment = program.read("comment.md");
  EXPECT_THAT(comment, HasSubstr("1 of 3 failed jobs matches a known flake"));
  EXPECT_THAT(comment, HasSubstr("#### [build]("));
  EXPECT_THAT(comment, Not(HasSubstr("another error")));
}

}  // namespace
}  // namespace assay::flaky
