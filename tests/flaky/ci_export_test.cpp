#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "flaky/jobs/cases/export_cases.h"
#include "flaky/jobs/scan_file.h"
#include "support/hash.h"
#include "support/io/filter.h"
#include "support/text/text.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr double monday = 1'767'571'200;  // 2026-01-05T00:00:00Z
constexpr double hour = 3600;

// A build of one job, with a try each hour from `start`: P passes and F fails, in 100 seconds.
struct Played {
  std::string tries;
  double start = 0;
  std::string author = "ann";
  std::string sha;  // If empty, one of its own.
  std::string job = "test";
  std::string log = "error: it broke\n";
};

// What a scan at `until` would have found.
Scan scan_of(const std::vector<Played>& history, double until = 1e6) {
  Scan scan{.summary = {.repository = "acme/widgets", .until = monday + until}};
  std::int64_t id = 0;
  for (const Played& played : history) {
    ++id;
    if (played.start > until) continue;
    const std::string sha = played.sha.empty() ? fmt::format("{:040x}", id) : played.sha;
    Build build{id, 1, "CI", sha, "main", "push", played.author};
    build.created = monday + played.start;
    FailedJob job{.workflow_id = 1, .workflow = "CI", .job = played.job, .sha = sha};
    for (int at = 0; at < std::ssize(played.tries) && played.start + at * hour + 100 <= until;
         ++at) {
      const double start = build.created + at * hour;
      const JobTry& one = job.tries.emplace_back(
          JobTry{id * 100 + at, id, at + 1, played.tries[at] == 'P' ? "success" : "failure", start,
                 start + 100});
      if (one.passed()) job.passed_job_id = one.job_id;
      if (!one.passed() && job.failed_job_id == 0) job.failed_job_id = one.job_id;
      build.conclusion = one.conclusion;
      build.ended = one.completed;
      build.first_conclusion = job.tries.front().conclusion;
      build.first_ended = job.tries.front().completed;
      build.attempts = at + 1;
    }
    job.excerpt = played.log;
    build.flaky = job.failed_job_id != 0 && job.is_flaky();
    if (job.failed_job_id != 0) (job.is_flaky() ? scan.flaky : scan.failed).push_back(job);
    scan.builds.push_back(build);
  }
  return scan;
}

class CiExport : public testing::Test {
 protected:
  Rows cases_of(const std::vector<Played>& history, Arguments arguments = {}) {
    write_scan(program.path() / "scan.json", scan_of(history));
    arguments.insert(arguments.begin(), {"ci", "export", "scan.json", "-o", "cases.jsonl"});
    summary = program.json(arguments);
    notices = program.read(".stderr");
    return program.read_rows("cases.jsonl");
  }

  // Runs in the repository "clone", and returns the commit that is then checked out.
  std::string shell(const std::string& script) const {
    const auto output = filter_through(
        {.arguments = {"sh", "-ec",
                       "git init -qb main clone; cd clone; git config user.name Ann\n"
                       "git config user.email ann@example.org\n"
                       "commit() { git add -A; git commit -qm change --allow-empty \"$@\"; }\n" +
                           script + "\ngit rev-parse HEAD"},
         .environment = {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_COMMITTER_DATE=2026-01-01T00:01:40Z"},
         .folder = program.path(),
         .show_errors = false},
        "", std::chrono::seconds(60));
    return std::string(trim(output.value()));
  }

  Json features_of(const std::string& sha, const std::string& clone = "clone") {
    return cases_of({{.tries = "FP", .sha = sha}}, {"--clone", clone}).at(0).at("features");
  }

  static void expect_features(const Json& features, const Features& expected) {
    for (const auto& [name, value] : expected) {
      EXPECT_NEAR(features.value(name, -1.0), value, 1e-9) << name;
    }
  }

  Program program;
  Json summary;
  std::string notices;
};

std::vector<std::string> column(const Rows& rows, const char* key) {
  std::vector<std::string> values;
  for (const Json& row : rows) values.push_back(row.value(key, ""));
  return values;
}

const std::vector<Played> every_kind{{"FP", 0},  {"FFFF", 10},
                                     {"FF", 20}, {"F", 30},
                                     {"P", 40},  {.tries = "FP", .start = 50, .log = ""}};

TEST_F(CiExport, LabelsOnlyWhatRerunsSettledAndCountsTheRest) {
  const Rows cases = cases_of(every_kind);
  EXPECT_THAT(column(cases, "label"), ElementsAre("flaky", "real"));
  EXPECT_EQ(summary["left_out"],
            Json({{"never_rerun", 1}, {"too_few_reruns", 1}, {"without_log", 1}, {"settled", 0}}));
  Json first = cases.at(0);
  first.erase("features");
  EXPECT_EQ(first, Json({{"id", "job-100"},
                         {"text", "error: it broke\n"},
                         {"label", "flaky"},
                         {"group", fmt::format("{:040x}", 1)},
                         {"time", "2026-01-05T00:01:40Z"},
                         {"job", "test"},
                         {"workflow", "CI"}}));
  EXPECT_THAT(column(cases_of(every_kind, {"--min-reruns", "1", "--include-without-log"}), "label"),
              ElementsAre("flaky", "real", "real", "flaky"));
  EXPECT_THAT(column(cases_of(every_kind, {"--include-never-rerun"}), "basis"),
              ElementsAre("reruns", "reruns", "assumed", "assumed"));
}

TEST_F(CiExport, WritesNewFailuresWithoutLabels) {
  const Rows cases = cases_of(every_kind, {"--unlabelled"});
  EXPECT_THAT(column(cases, "id"), ElementsAre("job-300", "job-400"));
  EXPECT_FALSE(cases.at(0).contains("label"));
  EXPECT_THAT(column(cases_of(every_kind, {"--run", "1"}), "id"), ElementsAre("job-100"));
  EXPECT_THAT(program.run({"ci", "export", "scan.json", "--run", "77"}).err,
              HasSubstr("no run 77"));
  EXPECT_THAT(program.run({"eval", "cases.jsonl"}).err, HasSubstr("label"));
}

TEST_F(CiExport, LosesNoFileWhenItCannotDoTheJob) {
  write_scan(program.path() / "scan.json", scan_of({{"F"}}));
  program.write("cases.jsonl", "earlier");
  const Finished none = program.run({"ci", "export", "scan.json", "-o", "cases.jsonl"});
  EXPECT_EQ(none.status, 2);
  EXPECT_THAT(none.err, HasSubstr("1 failure that nobody reran"));
  EXPECT_EQ(program.read("cases.jsonl"), "earlier");
  EXPECT_THAT(program.run({"ci", "export", "scan.json", "--unlabelled", "-o", "./scan.json"}).err,
              HasSubstr("this is an input"));
  EXPECT_THAT(program.run({"ci", "export", "scan.json", "--unlabelled", "--clone", "absent"}).err,
              HasSubstr("absent: git cannot read it"));
}

TEST_F(CiExport, JoinsScansThatOverlapAndKeepsALogThatHasSinceExpired) {
  write_scan(program.path() / "old.json", scan_of({{"FP"}}, 200));
  const Rows cases = cases_of({{.tries = "FP", .log = ""}}, {"old.json"});
  EXPECT_THAT(column(cases, "label"), ElementsAre("flaky"));
  EXPECT_THAT(column(cases, "text"), ElementsAre("error: it broke\n"));
}

TEST_F(CiExport, FeaturesAreThoseOfTheMomentOfFailure) {
  const double now = 29 * hour;
  const Rows cases = cases_of({{"P", 0},
                               {"FP", hour},
                               {.tries = "F", .start = 2 * hour, .author = "bob", .job = "lint"},
                               {"FP", now - 600},  // Not yet known to be flaky.
                               {"FP", now},
                               {"F", now + 50}});  // Still running.
  expect_features(cases.at(2).at("features"), {{"author_commits", 4},
                                               {"author_success_rate", 2.0 / 5},
                                               {"author_recent_success_rate", 2.0 / 5},
                                               {"project_recent_failure_rate", 4.0 / 6},
                                               {"job_recent_failure_rate", 3.0 / 6},
                                               {"job_flaky_rate", 2.0 / 4},
                                               {"concurrent_builds", 1},
                                               {"other_jobs_failed", 0},
                                               {"duration_seconds", 100},
                                               {"hour", 5},
                                               {"weekday", 1}});
}

TEST(CiExportFeatures, LaterHistoryChangesNoEarlierCase) {
  const std::vector<std::string> outcomes{"P", "P", "F", "FP", "FFP", "FFFF", "PF"};
  auto random = [draws = std::uint64_t{0}]() mutable { return mix(++draws); };
  std::vector<Played> history;
  for (int at = 0; at < 300; ++at) {
    history.push_back({outcomes[random() % outcomes.size()], 50.0 * (random() % 1000),
                       fmt::format("author {}", random() % 3), fmt::format("{:040x}", at / 3),
                       fmt::format("job {}", at % 3)});
  }
  const auto features_at = [&](double until) {
    const ExportedCases exported = export_cases(
        {scan_of(history, until)}, {.include_never_rerun = true}, ignore_notice, ignore_progress);
    std::map<std::string, Features> features;
    for (const Case& item : exported.corpus.cases) features[item.id] = item.features;
    return features;
  };
  const auto at_last = features_at(1e6);
  std::size_t compared = 0;
  for (int until = 100; until < 60'000; until += 1150) {
    for (const auto& [id, features] : features_at(until)) {
      ASSERT_EQ(features, at_last.at(id)) << id << " at " << until;
      ++compared;
    }
  }
  EXPECT_GT(compared, 1000);
}

TEST_F(CiExport, MeasuresAChangeWhateverItsFilesAreCalled) {
  const std::string root = shell("seq 20 > old.txt; commit");
  const std::string change = shell(R"sh(
      mkdir -p tests docs .github/workflows; git mv old.txt 'docs/a => b.md'
      seq 2 > "$(printf 'tests/a\tb\nc\377.c')"; seq 2 > pom.xml; seq 2 > Dockerfile.ci
      seq 2 > .github/workflows/ci.yml; printf '\0\1' > ':100644 $(touch x)'; : > --help
      commit)sh");
  expect_features(features_of(change), {{"files", 7},
                                        {"files_added", 6},
                                        {"churn", 8},
                                        {"entropy", 2},
                                        {"folders", 4},
                                        {"test_files", 1},
                                        {"test_churn", 2},
                                        {"documentation_files", 1},
                                        {"dependency_files", 1},
                                        {"dockerfiles", 1},
                                        {"workflow_files", 1},
                                        {"author_commits_ever", 1},
                                        {"project_age_days", 4}});
  expect_features(features_of(root), {{"lines_added", 20}, {"author_commits_ever", 0}});

  const Json before = features_of(change);
  const std::string merge = shell(
      "git checkout -qb side; seq 3 > side.txt; commit --author 'Bob <bob@example.org>'\n"
      "git checkout -q main; seq 9 > main.txt; commit; git merge -q --no-edit side >&2");
  expect_features(features_of(merge), {{"is_merge", 1}, {"churn", 3}, {"author_commits_ever", 3}});
  EXPECT_EQ(features_of(change), before);
  expect_features(features_of(shell("commit")), {{"files", 0}, {"entropy", 0}});
}

TEST_F(CiExport, WhatACloneLacksIsMissingAndNotZero) {
  const std::string edge = shell("seq 5 > a; commit; seq 6 > a; commit");
  const std::string tip = shell("seq 8 > a; commit; git clone -q --depth 2 file://$PWD ../shallow");
  EXPECT_FALSE(features_of(edge, "shallow").contains("churn"));
  const Json features = features_of(tip, "shallow");
  EXPECT_EQ(features.at("churn"), 2);
  EXPECT_FALSE(features.contains("project_age_days"));
  EXPECT_THAT(notices, HasSubstr("--unshallow"));
  for (const std::string& absent :
       {std::string(40, 'a'), std::string("--all"), std::string("main")}) {
    EXPECT_FALSE(features_of(absent).contains("churn"));
    EXPECT_THAT(notices, HasSubstr("not in the clone"));
  }
}

TEST_F(CiExport, CountsFunctionsWithCtagsAndSaysWhenItIsAbsent) {
  program.write("clone/A b.java", R"(class A {
  int same() { return 1; }
  int body(int x) {
    return x;
  }
  int body(String x) { return 0; }
  void widened(int x) {}
  void gone() {}
})");
  program.write("clone/b.py", "class B:\n    def run(self):\n        return 1\n");
  shell("commit");
  program.write("clone/A b.java", R"(class A {
  // void commented() {}
  void fresh() {}
  int same() {
    return 1;
  }
  int body(int x) {
    return x + 1;
  }
  int body(String x) { return 0; }
  void widened(int x, int y) {}
})");
  program.write("clone/b.py", "class B:\n    def run(self, fast):\n        return 1\n");
  const std::string sha = shell("commit; mkdir ../bin; ln -s $(command -v git) ../bin/git");
  expect_features(features_of(sha), {{"functions_added", 1},
                                     {"functions_removed", 1},
                                     {"functions_changed", 3},
                                     {"signatures_changed", 2}});

  program.environment.push_back("PATH=" + (program.path() / "bin").string());
  const Json features = features_of(sha);
  EXPECT_FALSE(features.contains("functions_changed"));
  EXPECT_EQ(features.at("files"), 2);
  EXPECT_THAT(notices, HasSubstr("Universal Ctags is not installed"));
}

TEST_F(CiExport, AModelTellsNewFailuresApartByTheirFeaturesAlone) {
  std::vector<Played> history;
  for (int day = 0; day < 11; ++day) {
    for (int at = 0; at < 3; ++at) {
      history.push_back({day < 10 ? "FP" : "F", (day * 24 + 2 + at) * hour});
      history.push_back({day < 10 ? "FFFF" : "F", (day * 24 + 14 + at) * hour, "bob", "", "lint"});
    }
  }
  cases_of(history);
  program.json({"train", "cases.jsonl", "-c", "knn:lexical", "-o", "model"});
  for (const char* file : {"new.jsonl", "new.csv"}) {
    program.json({"ci", "export", "scan.json", "--unlabelled", "-o", file});
    const Json answer = program.json({"classify", "--cases", file, "-c", "knn,model=model"});
    EXPECT_THAT(column(answer.at("verdicts").get<Rows>(), "label"),
                ElementsAre("flaky", "flaky", "flaky", "real", "real", "real"));
  }
}

}  // namespace
}  // namespace assay::flaky
