#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "tests/kit/github_server.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using testing::HasSubstr;
using testing::Not;
using Log = StagedJob::Log;
using Names = std::multiset<std::string>;
using Reply = std::optional<ServerResponse>;

constexpr const char* fetches = "/(jobs|logs)$";

StagedJob pass(const std::string& name, int seconds = 60) { return {name, "success", seconds}; }
StagedJob fail(const std::string& name, int seconds = 60, Log log_is = Log::served) {
  return {name, "failure", seconds, 0, "##[error]read ECONNRESET in " + name, log_is};
}
StagedJob cancelled(const std::string& name, const std::string& why) {
  return {name, "cancelled", 600, 0, "##[error]The operation was canceled.", Log::served, why};
}
StagedJob hang(const std::string& name) {
  return cancelled(name, "The job has exceeded the maximum execution time of 10m0s");
}
StagedJob late(StagedJob job) {
  job.delay = 605;
  return job;
}
StagedAttempt all(std::vector<StagedJob> jobs) { return {std::move(jobs)}; }
StagedAttempt only(std::vector<StagedJob> jobs) { return {std::move(jobs), "", true}; }
StagedRun flake(const std::string& sha, Log log_is = Log::served) {
  return {sha, {all({fail("test", 60, log_is)}), all({pass("test")})}};
}

Names names_in(const Json& jobs) {
  Names names;
  for (const Json& job : jobs) names.insert(text_in(job, "sha") + " " + text_in(job, "job"));
  return names;
}

Json job_on(const Json& scan, const std::string& sha) {
  for (const Json& job : scan.at("flaky")) {
    if (job.at("sha") == sha) return job;
  }
  return Json::object();
}

struct CiScan : testing::Test, Program {
  CiScan() { github.direct(environment); }

  static Arguments command(Arguments more = {}) {
    more.insert(more.begin(), {"ci", "scan", "--repo", "acme/widgets", "-o", "scan.json"});
    return more;
  }
  Json scan(const Arguments& more = {}, int status = 0) const {
    return json(command(more), status);
  }
  Json saved() const { return Json::parse(read("scan.json")); }

  void add_green_runs(int count) {
    for (int at = 0; at < count; ++at) {
      github.add_run({.sha = fmt::format("green{}", at),
                      .attempts = {all({pass("test")})},
                      .age = 5000 + at / 2 * 100});
    }
  }

  void answer(const std::string& ending, const ServerResponse& reply, int times) {
    github.intercept([=](const ServerRequest& request) mutable {
      return request.path.ends_with(ending) && times-- > 0 ? Reply(reply) : std::nullopt;
    });
  }

  void add_look_alikes() {
    github.add_run({"red", {all({fail("test")})}});
    github.add_run({"mended", {all({pass("test")})}});
    github.add_run({"legs", {all({fail("test (17)"), pass("test (21)")})}});
    github.add_run({"two", {all({fail("test")})}});
    github.add_run({"two", {all({pass("test")})}, "Nightly", 2});
    github.add_run({"two", {all({pass("test")})}, "CI", 3});
    github.add_run({"always", {all({fail("test"), pass("lint")}), only({fail("test")})}});
    github.add_run(
        {"twins", {all({pass("test"), fail("test")}), all({fail("test"), pass("test")})}});
    github.add_run({"approved", {{{}, "action_required"}, all({pass("test")})}});
    github.add_run({"broken", {{{}, "startup_failure"}, all({pass("test")})}});
    for (const char* outcome : {"cancelled", "skipped", "action_required"}) {
      github.add_run({outcome, {{{{"test", outcome}}, outcome}, all({pass("test")})}});
    }
  }

  GitHubServer github;
};

TEST_F(CiScan, FindsExactlyThePlantedJobsAmong2500Runs) {
  const auto partial = github.add_run({"partial",
                                       {all({fail("test", 100), pass("lint", 30)}),
                                        only({fail("test", 110)}), only({pass("test", 120)})}});
  github.add_run(
      {"slow", {all({{"test", "timed_out", 900}}), all({pass("test", 50)})}, "Nightly", 2});
  github.add_run({.sha = "apart", .attempts = {all({fail("test", 70)})}, .age = 9000});
  github.add_run({.sha = "apart", .attempts = {all({pass("test", 80)})}, .age = 8500});
  github.add_run(flake("expired", Log::expired));
  github.add_run(
      {"zipped", {all({fail("a / b", 60, Log::only_in_zip), pass("a")}), only({pass("a / b")})}});
  StagedAttempt wide;
  for (int leg = 0; leg < 120; ++leg) wide.jobs.push_back(pass(fmt::format("leg {}", leg), 10));
  wide.jobs.push_back(fail("last", 20));
  github.add_run({"wide", {wide, only({pass("last", 20)})}});
  add_look_alikes();
  const auto later = github.add_run({"later", {all({fail("test")})}});
  add_green_runs(2479);
  github.add_run({.sha = "old", .attempts = flake("old").attempts, .age = 4'000'000});
  answer("/logs", {429, "{}", {{"retry-after", "0"}}}, 2);
  github.allow(3, 1);

  const Json found = scan();
  EXPECT_EQ(found, saved());
  EXPECT_EQ(found["partial"], "");
  EXPECT_EQ(names_in(found["flaky"]), (Names{"partial test", "slow test", "apart test",
                                             "expired test", "zipped a / b", "wide last"}));
  EXPECT_EQ(names_in(found["failed"]), (Names{"red test", "legs test (17)", "two test",
                                              "always test", "twins test", "later test"}));
  EXPECT_EQ(found["builds"].size(), 2500);
  EXPECT_EQ(found["stats"],
            (Json{{"builds", 2500},
                  {"rerun_builds", 5 + 5},  // And always, twins, broken, cancelled, skipped.
                  {"flaky_builds", 6},
                  {"reruns_until_green", 7},
                  {"waiting_seconds", 2120 + 1050 + 70 + 1060 + 1060 + 1020},
                  {"compute_seconds", 330 + 950 + 150 + 120 + 120 + 40}}));
  EXPECT_EQ(found["workflows"].size(), 3);
  EXPECT_EQ(found["workflows"][1]["costs"]["waiting_seconds"], 1050);
  EXPECT_EQ(found["jobs"][0]["waiting_seconds"], 2120 + 580 + 1060);
  const Json job = job_on(found, "partial");
  EXPECT_EQ(job["failed_job_id"], github.job_id(partial, 1, "test"));
  EXPECT_EQ(job["passed_job_id"], github.job_id(partial, 3, "test"));
  EXPECT_EQ(job["reruns"], 2);
  EXPECT_EQ(job["compute_seconds"], 330);
  EXPECT_EQ(job["failed_step"], "Run tests");
  EXPECT_THAT(text_in(job, "excerpt"), HasSubstr("ECONNRESET in test"));
  EXPECT_EQ(job_on(found, "expired")["log"], "expired");
  EXPECT_THAT(text_in(job_on(found, "zipped"), "excerpt"), HasSubstr("ECONNRESET in a / b"));
  EXPECT_LT(github.count("/jobs$"), 25);

  github.forget_requests();
  EXPECT_EQ(scan()["flaky"], found["flaky"]);
  EXPECT_EQ(github.count("/runs$"), github.requests().size());

  github.add_attempt(later, only({pass("test")}));
  EXPECT_TRUE(names_in(scan()["flaky"]).contains("later test"));
  EXPECT_EQ(github.count(fetches), 2);
  for (const auto& file : std::filesystem::recursive_directory_iterator(path())) {
    if (!file.is_regular_file()) continue;
    EXPECT_EQ(read_bytes(file.path()).find(GitHubServer::token), std::string::npos) << file;
  }
}

TEST_F(CiScan, AgreesWithTheDefinitionOnRandomHistories) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same histories each time
  Names expected;
  for (int commit = 0; commit < 60; ++commit) {
    const std::string sha = std::to_string(commit);
    std::map<std::string, std::set<std::string>> seen;
    StagedRun staged{sha};
    for (unsigned left = 2 + random() % 3; left > 0; --left) {
      StagedAttempt attempt{.carries_over = !staged.attempts.empty()};
      for (const char* name : {"a", "b", "c"}) {
        if (attempt.carries_over && random() % 2 == 0) continue;
        attempt.jobs.push_back({name, std::array{"success", "failure", "cancelled"}[random() % 3]});
        seen[name].insert(attempt.jobs.back().conclusion);
      }
      staged.attempts.push_back(attempt);
    }
    github.add_run(staged);
    for (const auto& [name, outcomes] : seen) {
      if (outcomes.contains("success") && outcomes.contains("failure"))
        expected.insert(fmt::format("{} {}", sha, name));
    }
  }
  EXPECT_EQ(names_in(scan()["flaky"]), expected);
}

TEST_F(CiScan, AJobThatHungIsBlamedAndItsRollUpIsNot) {
  github.add_run({"rolled-up",
                  {all({hang("test"), pass("lint"), late(fail("ci", 4))}),
                   only({pass("test"), late(pass("ci", 4))})}});
  github.add_run({"apart", {all({hang("test")})}});
  github.add_run({"apart", {all({pass("test")})}});
  github.add_run({"carried", {all({hang("test"), fail("lint")}), only({pass("lint")})}});
  const Json found = scan();
  EXPECT_EQ(names_in(found["flaky"]), (Names{"rolled-up test", "apart test", "carried lint"}));
  ASSERT_EQ(names_in(found["failed"]), Names{"carried test"});
  EXPECT_EQ(found["failed"][0]["tries"].size(), 1);
  const Json job = job_on(found, "rolled-up");
  EXPECT_EQ(job["tries"][0]["conclusion"], "timed_out");
  EXPECT_EQ(job["failed_step"], "Run tests");
  EXPECT_THAT(text_in(job, "excerpt"), HasSubstr("maximum execution time of 10m0s"));
  EXPECT_EQ(scan()["flaky"], found["flaky"]);
  EXPECT_EQ(github.count("/annotations$"), 3);
}

TEST_F(CiScan, AJobThatWasStoppedDidNotHang) {
  for (const char* why :
       {"", "The run was canceled by @dev.", "The job was canceled because \"lint\" failed.",
        "Canceling since a higher priority waiting request for 'ci' exists"}) {
    github.add_run({fmt::format("on {}", why),
                    {all({cancelled("test", why), late(fail("all green", 70))}),
                     all({pass("test"), late(pass("all green", 70))})}});
  }
  const Json found = scan();
  EXPECT_TRUE(found["flaky"].empty() && found["failed"].empty()) << found;
}

TEST_F(CiScan, ALateJobIsBlamedForAFailureOfItsOwn) {
  github.add_run({"works",
                  {all({fail("test"), late(fail("deploy", 5))}),
                   all({pass("test"), late(pass("deploy", 300))})}});
  github.add_run(
      {"alone", {all({pass("test"), late(fail("status", 5))}), only({pass("status", 5)})}});
  EXPECT_EQ(names_in(scan()["flaky"]), (Names{"works test", "works deploy", "alone status"}));
}

TEST_F(CiScan, IsPartialIfAnnotationsAreRefused) {
  github.add_run({"a", {all({hang("test"), fail("lint")}), all({pass("test"), pass("lint")})}});
  answer("/annotations", {403, R"({"message":"Resource not accessible by integration"})"}, 1);
  const Finished refused = run(command());
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("checks: read"));
  EXPECT_EQ(names_in(saved()["flaky"]), Names{"a lint"});
  EXPECT_EQ(names_in(scan()["flaky"]), (Names{"a lint", "a test"}));
}

TEST_F(CiScan, ReadsSavedAnnotations) {
  write("saved/all.json",
        R"({"id":5,"workflow_id":1,"head_sha":"a","run_attempt":2,"created_at":"2026-03-01"}
           {"id":71,"run_id":5,"run_attempt":1,"name":"test","conclusion":"cancelled"}
           {"id":72,"run_id":5,"run_attempt":2,"name":"test","conclusion":"success"})");
  EXPECT_TRUE(json({"ci", "scan", "--offline", "saved"})["flaky"].empty());
  write("saved/annotations-71.json", dump_json(Json::array({{{"message", hang("").annotation}}})));
  EXPECT_EQ(names_in(json({"ci", "scan", "--offline", "saved"})["flaky"]), Names{"a test"});
}

TEST_F(CiScan, GivesTheSameComputeAsItsReport) {
  github.add_run(
      {"a", {all({hang("test"), pass("lint", 900)}), all({pass("test"), pass("lint")})}});
  EXPECT_THAT(run(command()).out, HasSubstr("11 min of compute"));
  EXPECT_EQ(saved()["stats"]["compute_seconds"], 660);
  EXPECT_THAT(run({"ci", "report", "scan.json"}).out, HasSubstr("11 min of compute"));
}

TEST_F(CiScan, NamesakesAreFlakyWhenFewerOfThemFail) {
  github.add_run({"a", {all({pass("test"), fail("test")}), all({pass("test"), pass("test")})}});
  EXPECT_EQ(names_in(scan()["flaky"]), Names{"a test"});
}

TEST_F(CiScan, ReadsAnUnfinishedRunAgainAndOtherLogsOnlyWhenAsked) {
  github.add_run({"going", {all({fail("test")}), all({{"test", ""}})}});
  EXPECT_EQ(scan()["failed"][0]["log"], "not_fetched");
  EXPECT_EQ(scan({"--all-logs"})["failed"][0]["log"], "kept");
  EXPECT_EQ(github.count("/jobs$"), 2);
}

TEST_F(CiScan, StopsAtALongRateLimitAndResumes) {
  for (int at = 0; at < 6; ++at) github.add_run(flake(std::to_string(at)));
  github.allow(4);
  const Finished stopped = run(command({"--jobs", "1"}));
  EXPECT_EQ(stopped.status, 2);
  EXPECT_THAT(stopped.out, HasSubstr("Partial scan"));
  EXPECT_THAT(text_in(saved(), "partial"),
              HasSubstr("the jobs of 3 builds and 3 logs: GitHub's rate limit"));
  EXPECT_EQ(saved()["flaky"].size(), 3);
  EXPECT_EQ(github.requests().size(), 4);
  github.allow(1);
  EXPECT_EQ(scan({"--allow-partial"})["flaky"].size(), 3);
  github.allow(100);
  EXPECT_EQ(scan()["flaky"].size(), 6);
  EXPECT_EQ(github.count(fetches), 12);
}

TEST_F(CiScan, TriesAgainAfterFaultsThatPass) {
  github.add_run(flake("a"));
  for (const ServerResponse& fault :
       {ServerResponse{502, "<html>"}, {200, "a long log", {}, ServerResponse::Fault::cut_off}}) {
    answer("/logs", fault, 1);
    EXPECT_EQ(scan({"--no-cache"})["flaky"][0]["excerpt"], scan()["flaky"][0]["excerpt"]);
  }
}

TEST_F(CiScan, KeepsTheTokenFromALinkToAnotherOrigin) {
  github.add_run(flake("a"));
  const std::string link = fmt::format("<{}/blobs/0?page=1>; rel=\"next\"", github.storage_url());
  answer("/runs", {200, R"({"total_count":1,"workflow_runs":[]})", {{"link", link}}}, 1);
  EXPECT_EQ(scan()["flaky"].size(), 1);
  EXPECT_EQ(github.count("/blobs/0"), 0);
}

TEST_F(CiScan, ABadTokenOrRepositoryLeavesTheLastScanAlone) {
  write("scan.json", "earlier");
  EXPECT_THAT(run({"ci", "scan", "--repo", "acme/gone", "-o", "scan.json"}).err,
              HasSubstr("GitHub knows no repository acme/gone"));
  environment.emplace_back("GITHUB_TOKEN=wrong-token");
  answer("/runs", {401, R"({"message":"Bad credentials: wrong-token"})"}, 1);
  const Finished refused = run(command());
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("GitHub refuses the token"));
  EXPECT_THAT(refused.err, Not(HasSubstr("wrong-token")));
  EXPECT_EQ(read("scan.json"), "earlier");
  environment.insert(environment.end(),
                     {"GITHUB_TOKEN=", std::string("GH_TOKEN=") + GitHubServer::token});
  EXPECT_EQ(run(command()).status, 0);
}

TEST_F(CiScan, ACutOffOrOversizeZipCostsOnlyItsOwnLog) {
  github.add_run(flake("zipped", Log::only_in_zip));
  github.add_run(flake("plain"));
  answer("/1", {200, stored_zip({{"0_test.txt", std::string(500, 'x')}}).substr(0, 200)}, 1);
  EXPECT_THAT(run(command()).err, HasSubstr("cannot read the zip"));
  EXPECT_EQ(job_on(saved(), "zipped")["log"], "unreadable");
  EXPECT_EQ(job_on(saved(), "plain")["log"], "kept");
  const Finished oversize = run(command({"--max-archive-size", "50"}));
  EXPECT_EQ(oversize.status, 2);
  EXPECT_THAT(oversize.err, HasSubstr("raise the limit with --max-archive-size"));
  EXPECT_EQ(job_on(scan(), "zipped")["log"], "kept");
  EXPECT_EQ(github.count("/jobs$"), 2);
}

TEST_F(CiScan, ReadsACacheOfFormat1) {
  github.add_run(flake("a"));
  scan();
  const Path file = std::filesystem::directory_iterator(path() / "cache/github")->path();
  write(file, read_bytes(source_path("tests/formats/github-cache-2/repository.sqlite")));
  github.forget_requests();
  EXPECT_THAT(text_in(scan()["flaky"][0], "excerpt"), HasSubstr("ECONNRESET in test"));
  EXPECT_EQ(github.count(fetches), 0);
}

TEST_F(CiScan, TheDemoHasFourFlakyJobsAndFourLookAlikes) {
  const Json demo = json({"ci", "scan", "--demo"});
  EXPECT_EQ(demo["flaky"].size(), 4);
  EXPECT_EQ(demo["failed"].size(), 4);
  for (const Json& job : demo["flaky"]) EXPECT_EQ(job["log"], "kept");
  EXPECT_THAT(run({"ci", "scan", "--demo"}).out, HasSubstr("made up"));
  EXPECT_TRUE(github.requests().empty());
}

TEST_F(CiScan, ReadsRepliesAsGhSavesThem) {
  const auto job = [](int attempt, const char* conclusion) {
    return dump_json({{"id", 70 + attempt},
                      {"run_id", 5},
                      {"run_attempt", attempt},
                      {"name", "a \"}\" b"},
                      {"conclusion", conclusion}});
  };
  write("saved/runs.json", R"({"id":5,"workflow_id":1,"head_sha":"a","run_attempt":2,
                               "conclusion":"success","created_at":"2026-03-01T12:00:00Z"})");
  write("saved/logs_5-1.zip", stored_zip({{"a } b/2_Test.txt", "##[error]it broke\n"}}));
  EXPECT_THAT(run({"ci", "scan", "--offline", "saved"}).err, HasSubstr("the scan is partial"));
  for (const char* layout :
       {R"({{"jobs":[{}]}}{{"jobs":[{}]}})", R"([{{"jobs":[{}]}},{{"jobs":[{}]}}])", "{}\n{}\n",
        "HTTP/2.0 200 OK\r\nEtag: {{\r\n\r\n{{\"jobs\":[{},{}]}}"}) {
    write("saved/5/jobs.json",
          fmt::format(fmt::runtime(layout), job(1, "failure"), job(2, "success")));
    EXPECT_THAT(text_in(job_on(json({"ci", "scan", "--offline", "saved"}), "a"), "excerpt"),
                HasSubstr("it broke"))
        << layout;
  }
  write("saved/5/jobs.json", job(2, "success"));
  EXPECT_THAT(run({"ci", "scan", "--offline", "saved"}).err, HasSubstr("saved with `filter=all`?"));
  write("saved/5/jobs.json", job(2, "Passed"));
  EXPECT_THAT(run({"ci", "scan", "--offline", "saved"}).err,
              HasSubstr("none of GitHub's conclusions"));
  write("saved/5/jobs.json", "\n{\"jobs\":[");
  EXPECT_THAT(run({"ci", "scan", "--offline", "saved"}).err,
              HasSubstr("jobs.json:2: the JSON is cut off"));
}

TEST_F(CiScan, MemoryStaysFlatAsRunsGrowTenfold) {
  if (!std::filesystem::exists("/usr/bin/time")) GTEST_SKIP() << "GNU time is not installed";
  wrapper = {"/usr/bin/time", "-f", "%M", "-o", "peak"};
  const auto peak_kib = [&](int runs) {
    std::string replies;
    for (int id = 1; id <= runs; ++id) {
      replies += fmt::format(
          R"({{"id":{0},"workflow_id":1,"head_sha":"{0:040}","run_attempt":2,"created_at":"2026-03-01"}}
          {{"id":1{0},"run_id":{0},"run_attempt":1,"name":"test","conclusion":"failure"}}
          {{"id":2{0},"run_id":{0},"run_attempt":2,"name":"test","conclusion":"success"}})",
          id);
    }
    write("saved/all.json", replies);
    EXPECT_EQ(run({"ci", "scan", "--offline", "saved", "-o", "scan.json"}).status, 0);
    return std::stod(read("peak"));
  };
  const double few = peak_kib(1000);
  EXPECT_LT(peak_kib(10'000), 1.15 * few);
}

}  // namespace
}  // namespace assay::flaky
