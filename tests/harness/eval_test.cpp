#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/random.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::set<std::string> ids_in(const Rows& rows) {
  std::set<std::string> ids;
  for (const Json& row : rows) ids.insert(row["id"].get<std::string>());
  return ids;
}

// Answers each line with `reply`.
std::string always(const std::string& reply) {
  return "exec:while read -r line; do echo '" + reply + "'; done";
}

TEST(Eval, WithNoCorpusTakesTheBuiltInOneAndItsTask) {
  const Program assay;
  const Json runs = assay.json({"eval", "-c", "majority", "-c", "regex"})["runs"];
  EXPECT_EQ(runs[1]["run"]["task"]["name"], "ci-failures");
  EXPECT_GT(runs[1]["accuracy"]["low"], runs[0]["accuracy"]["high"]);
  EXPECT_EQ(runs[1]["citations"]["dropped"], 0);
  EXPECT_GT(runs[1]["citations"]["evidence_hits"], 0);
}

TEST(Eval, LeavesOutRulesWhereTheTaskHasNone) {
  const Program assay;
  const std::string out = assay.run({"eval", assay.write_rows("c.jsonl", tickets(30))}).out;
  EXPECT_THAT(out, HasSubstr("Task made from the corpus's labels"));
  EXPECT_THAT(out, HasSubstr("knn:lexical"));
  EXPECT_THAT(out, testing::Not(HasSubstr("regex")));
}

TEST(Eval, ScoresTheTestSplitAndNeverTrainsOnValidation) {
  const Program assay;
  assay.write("c.csv",
              "id,text,label,split\n1,a,x,train\n2,b,y,validation\n3,c,y,validation\n4,d,y,test\n");
  const Rows rows = assay.predictions_of(assay.only_run({"eval", "c.csv", "-c", "majority"}));
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["predicted"], "x");
  EXPECT_EQ(assay.only_run({"eval", "c.csv", "-c", "majority", "--on", "validation"})["n"], 2);
}

TEST(Eval, WarnsOfAKeptLeakAndRefusesToScoreTheTrainingCorpus) {
  const Program assay;
  assay.write("train.csv", "text,label\nsame,x\nother,y\n");
  assay.write("test.csv", "text,label\nsame,x\nnew,y\n");
  const Finished leaky =
      assay.run({"eval", "test.csv", "--train", "train.csv", "-c", "majority", "--keep-leaks"});
  EXPECT_EQ(leaky.status, 0);
  EXPECT_THAT(leaky.err, HasSubstr("leak: 1 of 2"));
  EXPECT_EQ(assay.run({"eval", "train.csv", "--train", "train.csv", "-c", "majority"}).status, 2);
}

TEST(Eval, ALimitIsAStratifiedSampleWhateverTheOrderOfRows) {
  const Program assay;
  Rows rows = tickets(90);
  std::ranges::sort(rows, {}, [](const Json& row) { return row["label"].get<std::string>(); });
  const auto sample = [&](const char* seed) {
    return assay.predictions_of(assay.only_run({"eval", assay.write_rows("c.jsonl", rows), "-c",
                                                "majority", "--limit", "12", "--seed", seed}));
  };
  const Rows first = sample("0");
  std::map<std::string, int> counts;
  for (const Json& row : first) ++counts[row["label"]];
  EXPECT_THAT(counts, ElementsAre(Pair("billing", 4), Pair("delivery", 4), Pair("refund", 4)));
  Random(1).shuffle(rows);
  EXPECT_EQ(ids_in(sample("0")), ids_in(first));
  EXPECT_NE(ids_in(sample("1")), ids_in(first));
}

TEST(Eval, ShardsAndSubsetsLeaveTrainingAsItIs) {
  const Program assay;
  const Arguments command{"eval", assay.write_rows("c.jsonl", tickets(30)), "-c", "knn:lexical"};
  const auto rows_with = [&](const Arguments& flags) {
    Arguments arguments = command;
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Rows rows = assay.predictions_of(assay.only_run(arguments));
    return std::set<Json>(rows.begin(), rows.end());
  };
  const std::set<Json> whole = rows_with({});
  std::set<Json> shards = rows_with({"--shard", "1/2"});
  EXPECT_LT(shards.size(), whole.size());
  shards.merge(rows_with({"--shard", "2/2"}));
  EXPECT_EQ(shards, whole);
  const std::set<Json> slice = rows_with({"--where", "label=refund"});
  EXPECT_EQ(slice.size(), 10);
  EXPECT_TRUE(std::ranges::includes(whole, slice));
}

TEST(Eval, AsksOnlyWhatARunGotWrongAndMarksTheSubset) {
  const Program assay;
  const std::string corpus = assay.write_rows("c.jsonl", tickets(9));
  const std::string spec = always(R"({"label": "billing"})");
  const Json first = assay.only_run({"eval", corpus, "-c", spec});
  const Json again = assay.only_run({"eval", corpus, "-c", spec, "--wrong-in", first["path"]});
  EXPECT_EQ(again["n"], 6);
  EXPECT_EQ(again["run"]["settings"]["subset"].size(), 1);
}

TEST(Eval, FloorsOnlyVerdictsThatHaveAConfidence) {
  const Program assay;
  const std::string corpus = assay.write_rows("c.jsonl", tickets(3));
  const Json runs = assay.json({"eval", corpus, "--min-confidence", "0.5", "-c",
                                always(R"({"label": "billing", "confidence": 0.4})"), "-c",
                                always(R"({"label": "billing", "confidence": 0.5})"), "-c",
                                always(R"({"label": "billing"})")})["runs"];
  const Json floored = assay.predictions_of(runs[0])[0];
  EXPECT_EQ(floored["predicted"], "(abstain)");
  EXPECT_EQ(floored["raw_predicted"], "billing");
  EXPECT_EQ(assay.predictions_of(runs[1])[0]["predicted"], "billing");
  EXPECT_EQ(assay.predictions_of(runs[2])[0]["predicted"], "billing");
}

TEST(Eval, ASliceNamedLikeAKeyOfThePredictionsStaysASlice) {
  const Program assay;
  assay.write("c.csv", "text,label,error,confidence\na,x,E1,high\nb,x,E2,low\n");
  const Json run = assay.only_run({"eval", "c.csv", "-c", "majority"});
  EXPECT_EQ(run["errors"], 0);
  EXPECT_EQ(run["slices"]["error"]["E1"]["n"], 1);
}

TEST(Eval, FinishesAKilledRunInItsFolder) {
  const Program assay;
  assay.write("model.sh", R"(while read -r line; do
    echo x >>asked
    case $line in *'"t5"'*) [ -e go ] || { touch stuck; read -r line; exit; } ;; esac
    echo '{"label": "billing"}'
  done)");
  const Arguments command{"eval", assay.write_rows("c.jsonl", tickets(9)), "-c",
                          "exec:sh model.sh"};
  {
    const auto running = assay.start(command);
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(assay.path() / "stuck"); }));
  }
  const Path folder = std::filesystem::directory_iterator(assay.path() / "results")->path();
  EXPECT_THAT(assay.run({"score", folder}).err, HasSubstr("unfinished"));
  EXPECT_THAT(assay.run({"score", folder / "predictions.jsonl"}).err, HasSubstr("unfinished"));
  assay.write(folder / "predictions.jsonl",
              assay.read(folder / "predictions.jsonl") + R"({"id":"t)");
  assay.write("go", "");

  const Json run = assay.only_run(command);
  EXPECT_EQ(assay.path() / run["path"].get<std::string>(), folder);
  EXPECT_EQ(ids_in(assay.predictions_of(run)).size(), 9);
  EXPECT_EQ(assay.read("asked").size(), 2 * (10 + 5)) << "the five stored cases are asked again";
  EXPECT_NE(assay.only_run(command)["path"], run["path"]);
}

TEST(Settings, AFlagBeatsTheEnvironmentWhichBeatsTheConfig) {
  Program assay;
  assay.write_rows("sub/c.jsonl", tickets(30));
  assay.write("sub/assay.toml", "corpus = 'c.jsonl'\nlimit = 3\nclassifiers = ['majority']\n");
  EXPECT_EQ(assay.only_run({"eval", "--config", "sub/assay.toml"})["n"], 3);
  assay.environment.emplace_back("ASSAY_LIMIT=6");
  EXPECT_EQ(assay.only_run({"eval", "--config", "sub/assay.toml"})["n"], 6);
  EXPECT_EQ(assay.only_run({"eval", "--config", "sub/assay.toml", "--limit", "9"})["n"], 9);
}

TEST(Classify, AScriptThatGitHubListsIsNoEvidence) {
  const Program assay;
  assay.write("job.log",
              "##[group]Run make\nmake\necho no space left on device\nshell: /usr/bin/bash -e {0}\n"
              "##[endgroup]\ncurl: (6) Could not resolve host: api.example.com\n"
              "##[error]Process completed with exit code 6.\n");
  const Json verdict = assay.json({"classify", "job.log", "-c", "knn:lexical"})["verdicts"][0];
  EXPECT_EQ(verdict["citations"],
            Json::array({"curl: (6) Could not resolve host: api.example.com"}));
}

TEST(Classify, ExitCode1IsNotTakenForExitCode137) {
  const Program assay;
  assay.write("1.log", "npm ERR! code ECONNRESET\nError: Process completed with exit code 1.\n");
  assay.write("137.log", "npm test\nError: Process completed with exit code 137.\n");
  const Json verdicts =
      assay.json({"classify", "1.log", "137.log", "-c", "knn:lexical"})["verdicts"];
  EXPECT_EQ(verdicts[0]["raw_label"], "network_timeout");
  EXPECT_THAT(verdicts[1]["explanation"].get<std::string>(), HasSubstr("exit code 137"));
}

TEST(Eval, HtmlNeverWritesOverTheCorpusThatFollowsIt) {
  const Program assay;
  const std::string corpus = assay.write_rows("c.jsonl", tickets(30));
  EXPECT_THAT(assay.run({"eval", "--html", corpus}).err, HasSubstr("ends in .html"));
  EXPECT_EQ(assay.read_rows(corpus).size(), 30);
  EXPECT_THAT(assay.run({"eval", corpus, "-c", "majority", "--html"}).out,
              HasSubstr("Wrote report.html"));
}

TEST(Settings, ASlipIsAnsweredWithTheNearestWord) {
  const Program assay;
  EXPECT_THAT(assay.run({"evl"}).err, HasSubstr("did you mean \"eval\"?"));
  EXPECT_THAT(assay.run({"eval", "--fold", "3"}).err, HasSubstr("did you mean \"--folds\"?"));
  EXPECT_THAT(assay.run({"eval", "--shard", "0/3"}).err, HasSubstr("--shard takes I/N"));
  assay.write("assay.toml", "\nrepeat = 2\n");
  const Finished finished = assay.run({"eval"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err,
              HasSubstr("assay.toml:2: unknown key \"repeat\"\n  did you mean \"repeats\""));
}

TEST(Settings, ListsExpandToAGrid) {
  const Program assay;
  assay.write("assay.toml", "[classifiers.mine]\ntimeout = [5, 9]\nspec = '''" +
                                always(R"({"label": "refund"})") + " '''");
  const Json runs = assay.json({"eval", assay.write_rows("c.jsonl", tickets(3))})["runs"];
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[1]["classifier"], "mine,timeout=9");
}

TEST(Init, WritesAnExperimentThatRunsAndOverwritesNothing) {
  const Program assay;
  EXPECT_EQ(assay.run({"init"}).status, 0);
  EXPECT_EQ(assay.json({"eval"})["runs"][1]["classifier"], "lexical");
  assay.write("task.toml", "mine");
  EXPECT_EQ(assay.run({"init"}).status, 2);
  EXPECT_EQ(assay.read("task.toml"), "mine");
}

TEST(Classify, AnswersInTheOrderOfItsFilesWithEvidenceAndAMitigation) {
  const Program assay;
  assay.write("z.log", "cc1plus: fatal error: write failed: No space left on device\n");
  assay.write("a.log", "all is well\n");
  const Json verdicts = assay.json({"classify", "z.log", "a.log", "-c", "regex"})["verdicts"];
  EXPECT_EQ(verdicts[0]["label"], "resource_exhaustion");
  EXPECT_THAT(verdicts[0]["citations"][0].get<std::string>(), HasSubstr("No space left"));
  EXPECT_THAT(verdicts[0]["mitigation"].get<std::string>(), HasSubstr("larger runner"));
  EXPECT_EQ(verdicts[1]["id"], "a.log");
  EXPECT_EQ(verdicts[1]["label"], "unknown");
}

TEST(Classify, LearnsAnyTaskFromATrainingCorpus) {
  const Program assay;
  assay.run({"init", "example"});
  const Finished finished = assay.run(
      {"classify", "-", "--lines", "-c", "knn:lexical", "--train", "example/example-cases.csv"},
      "my parcel is late\n\nreset my password\n");
  EXPECT_THAT(finished.out, HasSubstr("-:1: delivery"));
  EXPECT_THAT(finished.out, HasSubstr("-:3: account"));
}

TEST(Classify, LearnsFromTheCorpusThatInitWrites) {
  const Program assay;
  ASSERT_EQ(assay.run({"init"}).status, 0);
  assay.write("new.txt", "I was charged twice, please refund the invoice");
  EXPECT_EQ(assay.json({"classify", "new.txt"})["verdicts"][0]["label"], "billing");
}

}  // namespace
}  // namespace assay
