#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>

#include "flaky/jobs/rerun/rerun_journal.h"
#include "tests/kit/github_server.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::int64_t day_seconds = 86'400;

std::vector<std::string> each(const Json& list, const char* key) {
  std::vector<std::string> values;
  for (const Json& item : list) values.push_back(item.at(key));
  return values;
}

class CiRerun : public testing::Test {
 protected:
  CiRerun() { github.direct(program.environment); }

  // Each is older than the one before.
  std::int64_t add_failure(StagedRun run = {}) {
    run.sha = fmt::format("{:040x}", ++commits);
    run.age += commits * 60;
    if (run.attempts.empty()) run.attempts = {{{{"test", "failure"}, {"lint"}}}};
    return github.add_run(run);
  }

  Json scan(const std::string& file = "scan.json") const {
    const Finished scanned =
        program.run({"ci", "scan", "--repo", GitHubServer::repository, "--days", "60", "-o", file});
    EXPECT_LT(scanned.status, 2) << scanned.err;
    return Json::parse(program.read(file));
  }

  static Arguments applying(Arguments more = {}) {
    more.insert(more.begin(), {"ci", "rerun", "scan.json", "--apply", "--poll", "0.01"});
    return more;
  }

  Json locally(const std::string& script, Arguments flags = {}) {
    flags.insert(flags.begin(), {"ci", "rerun", "--json"});
    flags.insert(flags.end(), {"--", "sh", "-c", script});
    const Finished finished = program.run(flags);
    status = finished.status;
    EXPECT_LT(status, 2) << finished.err;
    return Json::parse(finished.out);
  }

  GitHubServer github;
  Program program;
  int commits = 0;
  int status = 0;
};

TEST_F(CiRerun, WithoutApplyItOnlyPrintsItsPlan) {
  add_failure();
  add_failure();
  add_failure({.workflow = "Deploy site", .workflow_id = 2});
  add_failure({.age = 31 * day_seconds});
  add_failure({.attempts = {{{{"test", "failure"}}}, {{{"test", "failure"}}}}});
  const Json before = scan();
  github.forget_requests();

  const Json plan = program.json({"ci", "rerun", "scan.json", "--budget-minutes", "13.5"});
  EXPECT_THAT(each(plan["jobs"], "outcome"),
              ElementsAre("planned", "planned", "may_deploy", "too_old"));
  EXPECT_EQ(plan["jobs"][1]["allowed"], 3);
  EXPECT_EQ(plan["at_most"], Json({{"reruns", 13}, {"compute_seconds", 780}}));
  EXPECT_EQ(plan["rerun_by_others"], 1);

  const Finished named = program.run({"ci", "rerun", "scan.json", "--workflow", "deploy site"});
  EXPECT_THAT(named.out, HasSubstr("At most 10 reruns"));
  EXPECT_THAT(named.err, HasSubstr("will deploy or release"));
  EXPECT_THAT(program.run({"ci", "rerun", "scan.json", "--workflow", "Deploy sight"}).err,
              HasSubstr("Deploy site"));
  EXPECT_THAT(github.requests(), ElementsAre());
  EXPECT_EQ(Json::parse(program.read("scan.json")), before);
  EXPECT_FALSE(std::filesystem::exists(program.path() / "scan.json.reruns"));
}

TEST_F(CiRerun, StopsAtTheFirstPassOrTheTenthFailureAndLeavesWhatAScanWouldFind) {
  const auto run = add_failure({.attempts = {{{{"test", "failure"}, {"lint", "failure"}}}}});
  github.script_reruns(run, "test", {"failure", "failure", "success"});
  scan();
  EXPECT_THAT(each(program.json(applying(), 1)["jobs"], "outcome"),
              testing::UnorderedElementsAre("flaky", "real"));
  EXPECT_EQ(github.count("^POST"), 13);

  const Json updated = Json::parse(program.read("scan.json"));
  const Json fresh = scan("fresh.json");
  for (const char* key : {"flaky", "failed", "builds", "stats", "workflows", "jobs"}) {
    EXPECT_EQ(updated[key], fresh[key]) << key;
  }
  EXPECT_EQ(program.json({"ci", "export", "scan.json", "-o", "cases.jsonl"})["labels"],
            Json({{"flaky", 1}, {"real", 1}}));
  program.json(applying());
  EXPECT_EQ(github.count("^POST"), 13);
}

TEST_F(CiRerun, ACaseGetsItsLogAndCountsTheJobsThatRanBesideIt) {
  const auto run = add_failure({.attempts = {{{{"early", "success", 10},
                                               {"beside", "success", 500},
                                               {"test", "failure", 60, 20, "error: it broke\n"},
                                               {"passed over", "skipped", 60, 20},
                                               {"late", "success", 10, 100}}}}});
  github.script_reruns(run, "test", {"success"});
  scan();
  program.json(applying(), 1);
  program.json({"ci", "export", "scan.json", "-o", "cases.jsonl"});
  const Json item = program.read_rows("cases.jsonl").at(0);
  EXPECT_THAT(item["text"].get<std::string>(), HasSubstr("error: it broke"));
  EXPECT_EQ(item["features"]["concurrent_jobs"], 1);
}

TEST_F(CiRerun, SpendsItsBudgetOnFewJobsAndCarriesOnLater) {
  const auto first = add_failure();
  const auto second = add_failure();
  const auto third = add_failure();
  scan();
  program.json(applying({"--budget", "12"}));
  EXPECT_EQ(github.attempts(first), 11);
  EXPECT_EQ(github.attempts(second), 3);
  EXPECT_EQ(github.attempts(third), 1);
  program.json(applying({"--budget-minutes", "8"}));
  EXPECT_EQ(github.attempts(second), 11);
  EXPECT_EQ(github.attempts(third), 1);
}

TEST_F(CiRerun, AfterAKillItWaitsForTheRerunThatItAskedForAndKeepsItsBudget) {
  const auto run = add_failure();
  scan();
  std::atomic<int> posts = 0;
  github.intercept([&](const ServerRequest& request) -> std::optional<ServerResponse> {
    if (request.method != "POST" || ++posts > 1) return std::nullopt;
    return ServerResponse{201, "{}"};  // Accepted, and slow to appear.
  });
  {
    const auto killed = program.start(applying({"--budget", "3"}));
    ASSERT_TRUE(eventually([&] { return posts == 1; }));
    EXPECT_THAT(program.run(applying()).err, HasSubstr("another `assay ci rerun`"));
  }
  const Json waited = program.json(applying({"--budget", "3", "--timeout", "0.1"}), 2);
  EXPECT_THAT(each(waited["jobs"], "outcome"), ElementsAre("under_way"));
  EXPECT_EQ(posts, 1);

  github.add_attempt(run, {.jobs = {{"test", "failure"}}, .carries_over = true});
  program.json(applying({"--budget", "3"}));
  EXPECT_EQ(posts, 3);
  EXPECT_EQ(Json::parse(program.read("scan.json"))["failed"][0]["reruns"], 3);
}

TEST_F(CiRerun, ARefusalCostsNothingAndARequestInDoubtIsNotSentAgain) {
  add_failure();
  scan();
  std::atomic<int> reply = 403;
  github.intercept([&](const ServerRequest& request) -> std::optional<ServerResponse> {
    if (request.method != "POST") return std::nullopt;
    return ServerResponse{reply, R"({"message": "Resource not accessible by integration"})"};
  });
  const Json refused = program.json(applying(), 2);
  EXPECT_THAT(each(refused["jobs"], "detail"), ElementsAre(HasSubstr("not accessible")));
  EXPECT_EQ(refused["spent"]["reruns"], 0);

  reply = 502;
  for (int again = 0; again < 2; ++again) program.json(applying({"--timeout", "0.1"}), 2);
  EXPECT_EQ(github.count("^POST"), 2);
}

TEST_F(CiRerun, HeedsWhatHappenedSinceTheScan) {
  const auto passed = add_failure();
  const auto cancelled = add_failure();
  const auto worn = add_failure();
  scan();
  github.add_attempt(passed, {.jobs = {{"test"}}, .carries_over = true});
  github.script_reruns(cancelled, "test", {"cancelled"});
  for (int at = 0; at < 49; ++at)
    github.add_attempt(worn, {.jobs = {{"lint"}}, .carries_over = true});
  EXPECT_THAT(each(program.json(applying(), 1)["jobs"], "outcome"),
              ElementsAre("flaky", "cancelled", "too_many_attempts"));
  EXPECT_EQ(github.count("^POST"), 1);
}

TEST(RerunJournal, ReadsFormatOneEvenWhenItsLastLineIsCutShort) {
  const Scratch scratch;
  const std::string sample =
      read_bytes(source_path("tests/formats/rerun-journal-1/scan.json.reruns"));
  const RerunJournal journal(scratch.write("cut", sample + R"({"format":1,"ev)"), false);
  EXPECT_EQ(journal.spent().reruns, 1);
  EXPECT_EQ(journal.spent().seconds, 60);
  EXPECT_NE(journal.request_for(7, 3), nullptr);
  EXPECT_EQ(journal.request_for(8, 2), nullptr);
  EXPECT_THAT(error_of([&] { RerunJournal(scratch.write("new", "{\"format\":2}\n"), false); }),
              HasSubstr("new:1: a newer assay"));
}

TEST_F(CiRerun, ALocalCommandIsPlannedThenRunUntilItPasses) {
  const std::string third_time =
      "echo >> tries; echo error: try $(wc -l < tries) >&2; [ $(wc -l < tries) = 3 ]";
  EXPECT_EQ(locally(third_time)["applied"], false);
  EXPECT_FALSE(std::filesystem::exists(program.path() / "tries"));

  program.write("cases.jsonl", R"({"text": "no line break follows", "label": "real"})");
  const Json flaky = locally(third_time, {"--apply", "--append", "cases.jsonl"});
  EXPECT_EQ(flaky["verdict"], "flaky");
  EXPECT_EQ(status, 1);
  EXPECT_EQ(program.read("tries"), "\n\n\n");
  EXPECT_THAT(flaky["excerpt"].get<std::string>(), HasSubstr("error: try 1"));
  EXPECT_THAT(each(program.read_rows("cases.jsonl"), "label"), ElementsAre("real", "flaky"));

  const Json real = locally("exit 7", {"--apply"});
  EXPECT_EQ(real["verdict"], "real");
  EXPECT_EQ(real["tries"].size(), 11);
  EXPECT_EQ(real["tries"][0]["status"], 7);
  EXPECT_EQ(locally("exit 7", {"--apply", "--budget", "1"})["verdict"], "unsettled");
  EXPECT_EQ(locally("sleep 600 & true", {"--apply"})["verdict"], "passes");
  EXPECT_EQ(status, 0);
  const Json slow = locally("sleep 600", {"--apply", "--timeout", "0.1", "--max-reruns", "1"});
  EXPECT_THAT(each(slow["tries"], "conclusion"), ElementsAre("timed_out", "timed_out"));
}

TEST_F(CiRerun, ALocalCommandGetsItsWordsAsTypedAndKeepsNoSecret) {
  program.run({"ci", "rerun", "--apply", "--", "sh", "-c", R"(printf '<%s>' "$@" > words)", "sh",
               "[a,b]", "", "--json", "$HOME", "--"});
  EXPECT_EQ(program.read("words"), "<[a,b]><><--json><$HOME><-->");

  const std::string secret = "ghp_" + std::string(36, 'a');
  locally("echo " + secret + "; false", {"--apply", "--append", "cases.jsonl"});
  EXPECT_THAT(program.read("cases.jsonl"), Not(HasSubstr(secret)));
  EXPECT_THAT(program.run({"ci", "rerun", "--apply", "--", "no-such-program"}).err,
              HasSubstr("no program \"no-such-program\""));
  EXPECT_THAT(program.run({"ci", "rerun", "make", "test"}).err, HasSubstr("a command after --"));
}

TEST_F(CiRerun, FromAScanToAModelThatAnswersForANewFailure) {
  const StagedJob noise{"test", "failure", 30, 0,
                        "java.net.SocketTimeoutException: Connection timed out\n"};
  const StagedJob fault{"test", "failure", 200, 0, "Cart.java:12: error: cannot find symbol\n"};
  for (int at = 0; at < 12; ++at) {
    add_failure({.attempts = {{{noise}}, {{{"test"}}}}, .age = (3 + at) * day_seconds});
    add_failure({.attempts = {{{fault}}}, .age = (3 + at) * day_seconds});
  }
  EXPECT_EQ(scan()["flaky"].size(), 12);
  program.json(applying({"--max-reruns", "3"}));
  EXPECT_EQ(github.count("^POST"), 36);

  EXPECT_LT(program.run({"ci", "classify", "scan.json", "-c", "regex"}).status, 2);
  EXPECT_THAT(Json::parse(program.read("scan.json"))["flaky"][0]["diagnosis"]["label"].dump(),
              HasSubstr("network"));
  EXPECT_THAT(program.run({"ci", "report", "scan.json", "--format", "markdown"}).out,
              HasSubstr("SocketTimeoutException"));

  EXPECT_EQ(program.json({"ci", "export", "scan.json", "-o", "cases.jsonl"})["labels"],
            Json({{"flaky", 12}, {"real", 12}}));
  const Json compared =
      program.json({"eval", "cases.jsonl", "--split-by", "time", "-c", "knn:lexical,use=text", "-c",
                    "knn,use=features", "-c", "knn:lexical,use=both"});
  ASSERT_EQ(compared["runs"].size(), 3);
  for (const Json& run : compared["runs"])
    EXPECT_EQ(run["accuracy"]["value"], 1) << run["classifier"];
  program.json({"train", "cases.jsonl", "-c", "knn:lexical", "-o", "flaky.model"});

  add_failure({.attempts = {{{noise}}}, .age = 2 * day_seconds});
  add_failure({.attempts = {{{fault}}}});
  program.run({"ci", "scan", "--repo", GitHubServer::repository, "--days", "60", "--all-logs", "-o",
               "scan.json"});
  program.json({"ci", "export", "scan.json", "--unlabelled", "-o", "new.jsonl"});
  const Json verdicts =
      program.json({"classify", "--cases", "new.jsonl", "-c", "knn,model=flaky.model"})["verdicts"];
  EXPECT_THAT(each(verdicts, "label"), ElementsAre("flaky", "real"));
  EXPECT_THAT(each(verdicts, "mitigation"),
              ElementsAre(HasSubstr("Rerun"), HasSubstr("Look into")));
}

}  // namespace
}  // namespace assay::flaky
