#include <gmock/gmock.h>

#include <map>

#include "tests/kit/program.h"
#include "tests/kit/real_models.h"

namespace assay {
namespace {

TEST(DenseKnn, OfflineIsLeftOutByDefaultAndRefusedByName) {
  const Program assay;
  assay.write_rows("c.jsonl", tickets(30));
  const Finished bare = assay.run({"eval", "c.jsonl", "--json"});
  EXPECT_EQ(Json::parse(bare.out)["runs"].size(), 2);
  EXPECT_THAT(bare.err, testing::HasSubstr("knn"));
  const Finished named = assay.run({"eval", "c.jsonl", "-c", "knn"});
  EXPECT_EQ(named.status, 2);
  EXPECT_THAT(named.err, testing::HasSubstr("FOLDER"));
}

TEST(DenseKnn, TheRealModelMatchesMeaningWhereNoWordIsShared) {
  if (!hub_can_be_reached()) GTEST_SKIP() << "huggingface.co cannot be reached";
  Program assay;
  assay.environment.insert(assay.environment.end(),
                           {"HF_HUB_OFFLINE=", "ASSAY_CACHE_DIR=" + shared_model_cache().string()});
  assay.run({"init"});
  assay.write("new.txt", "shipment lost in transit\nlogin credentials rejected\n");
  const Json verdicts =
      assay.json({"classify", "new.txt", "--lines", "-c", "knn", "--no-cache"})["verdicts"];
  EXPECT_EQ(verdicts[0]["raw_label"], "delivery");
  EXPECT_EQ(verdicts[1]["raw_label"], "account");
}

TEST(DenseKnn, ALogNeedsNoTrainingByTheUser) {
  if (!hub_can_be_reached()) GTEST_SKIP() << "huggingface.co cannot be reached";
  Program assay;
  assay.environment.insert(assay.environment.end(),
                           {"HF_HUB_OFFLINE=", "ASSAY_CACHE_DIR=" + shared_model_cache().string()});
  const std::string cause = "objcopy: out/app.debug: No space left on device";
  assay.write("build.log", "$ make\nTitle:     Lock guards can cause data races\n" + cause +
                               "\nERROR: Job failed: exit code 2\n");
  const Json verdict = assay.json({"classify", "build.log", "-c", "knn"})["verdicts"][0];
  EXPECT_EQ(verdict["label"], "resource_exhaustion");
  EXPECT_EQ(verdict["citations"], Json::array({cause}));
  EXPECT_THAT(verdict["mitigation"].get<std::string>(), testing::HasSubstr("larger runner"));
}

TEST(Banking77, TheLexicalModelReaches91Percent) {
  const std::optional<Path> corpus = shared_data("banking77");
  if (!corpus) GTEST_SKIP() << "../shared/data/banking77 is absent";
  const Json run = Program().only_run({"eval", *corpus, "-c", "knn:lexical"});
  EXPECT_EQ(run["n"], 3080);
  EXPECT_GE(run["accuracy"]["value"], 0.91);
}

TEST(Veloren, TheLexicalModelReaches95PercentAnd93WithoutCopies) {
  const std::optional<Path> corpus = shared_data("veloren/cases.jsonl");
  if (!corpus) GTEST_SKIP() << "../shared/data/veloren is absent";
  const Json run = Program().only_run({"eval", *corpus, "-c", "knn:lexical"});
  EXPECT_EQ(run["run"]["task"]["name"], "flaky-or-real");
  EXPECT_GE(run["accuracy"]["value"], 0.93);
  const Json leaky = Program().only_run({"eval", *corpus, "-c", "knn:lexical", "--keep-leaks"});
  EXPECT_GE(leaky["accuracy"]["value"], 0.95);
}

TEST(Veloren, TheRulesNameACauseForFlakyLogsAndNotForRealOnes) {
  const std::optional<Path> corpus = shared_data("veloren/cases.jsonl");
  if (!corpus) GTEST_SKIP() << "../shared/data/veloren is absent";
  const Program assay;
  const Rows cases = assay.read_rows(*corpus);
  Arguments command{"classify", "-c", "regex"};
  for (const Json& row : cases)
    command.push_back(corpus->parent_path() / row["file"].get<std::string>());
  const Json verdicts = assay.json(command)["verdicts"];
  std::map<std::string, double> logs;
  std::map<std::string, double> named;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const Json& cause = verdicts[at]["label"];
    ++logs[cases[at]["label"]];
    named[cases[at]["label"]] += cause != "genuine_bug" && cause != "unknown" ? 1 : 0;
  }
  EXPECT_GE(named["flaky"] / logs["flaky"], 0.75);
  EXPECT_LE(named["real"] / logs["real"], 0.05);
}

}  // namespace
}  // namespace assay
