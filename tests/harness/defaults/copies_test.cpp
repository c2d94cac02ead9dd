#include <gmock/gmock.h>

#include "support/random.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::HasSubstr;

// Random texts with random labels, each followed by its near copies.
Rows with_copies(int texts, int copies) {
  Random random(1);
  Rows rows;
  for (int at = 0; at < texts; ++at) {
    std::string text;
    for (int letter = 0; letter < 140; ++letter)
      text += letter % 7 == 6 ? ' ' : static_cast<char>('a' + random.below(26));
    const char* label = random.below(2) == 0 ? "yes" : "no";
    for (int copy = 0; copy <= copies; ++copy) {
      rows.push_back({{"id", std::to_string(rows.size())},
                      {"text", text + std::string(copy, 'x')},
                      {"label", label}});
    }
  }
  return rows;
}

class NearCopies : public testing::Test {
 protected:
  Json eval(Arguments more = {}) const {
    more.insert(more.begin(), {"eval", assay.write_rows("c.jsonl", rows), "-c", "knn:lexical"});
    return assay.only_run(more);
  }

  Program assay;
  Rows rows = with_copies(150, 1);
};

TEST_F(NearCopies, StayInOneFoldAndCountAsOneUnit) {
  const Json run = eval();
  EXPECT_LT(run["accuracy"]["value"], 0.65);
  EXPECT_EQ(run["units"], 150);
  EXPECT_GT(eval({"--keep-leaks"})["accuracy"]["value"], 0.8);
}

TEST_F(NearCopies, OfScoredCasesAreLeftOutOfTrainingAndCounted) {
  for (std::size_t at = 0; at < rows.size(); ++at)
    rows[at]["split"] = at % 2 == 1 && at < 200 ? "test" : "train";
  const Json run = eval();
  EXPECT_LT(run["accuracy"]["value"], 0.68);
  EXPECT_EQ(run["run"]["copies"]["left_out"], 100);
  EXPECT_EQ(assay.json({"train", "c.jsonl", "-c", "knn:lexical", "-o", "m"})["leaks_left_out"],
            100);
  const Json published = eval({"--keep-leaks"});
  EXPECT_GT(published["accuracy"]["value"], 0.95);
  EXPECT_EQ(published["run"]["settings"]["keep_leaks"], true);
}

TEST_F(NearCopies, AreKeptByASplitByTime) {
  for (std::size_t at = 0; at < rows.size(); ++at)
    rows[at]["time"] = at % 2 == 1 && at < 120 ? "2026-02-01" : "2026-01-01";
  const Json run = eval({"--split-by", "time"});
  EXPECT_GT(run["accuracy"]["value"], 0.95);
  EXPECT_EQ(run["run"]["copies"]["left_out"], 0);
}

TEST_F(NearCopies, ThatLeaveTooFewUnitsStopTheRun) {
  const Finished few =
      assay.run({"eval", assay.write_rows("c.jsonl", with_copies(6, 9)), "-c", "knn:lexical"});
  EXPECT_EQ(few.status, 2);
  EXPECT_THAT(few.err, HasSubstr("of 60, 6 remain"));
}

TEST_F(NearCopies, AFolderWithOnlyATestFileIsNotTrainedOnUnasked) {
  assay.write_rows("data/test.jsonl", with_copies(40, 0));
  EXPECT_THAT(assay.run({"eval", "data", "-c", "knn:lexical"}).err,
              HasSubstr("only held-out cases"));
  EXPECT_EQ(assay.only_run({"eval", "data", "-c", "knn:lexical", "--folds", "5"})["n"], 40);
}

TEST(Resuming, NeverMixesTwoVersionsOfAProgram) {
  const Program assay;
  assay.write("model.sh", R"(while read -r line; do
    case $line in *'"t20"'*) [ -e go ] || { touch stuck; read -r line; exit; } ;; esac
    cat answer
  done)");
  assay.write("answer", "{\"label\": \"billing\"}\n");
  const Arguments command{"eval", assay.write_rows("c.jsonl", tickets(30)), "-c",
                          "exec:sh model.sh"};
  {
    const auto running = assay.start(command);
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(assay.path() / "stuck"); }));
  }
  assay.write("go", "");
  assay.write("answer", "{\"label\": \"refund\"}\n");
  const Rows rows = assay.predictions_of(assay.only_run(command));
  EXPECT_EQ(std::ranges::count(rows, "refund", [](const Json& row) { return row["predicted"]; }),
            30);
}

}  // namespace
}  // namespace assay
