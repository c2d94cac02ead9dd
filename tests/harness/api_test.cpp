#include "harness/api.h"

#include <gmock/gmock.h>

#include "support/text/text.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::HasSubstr;

// Sixty answers, of which the first `wrong` are wrong.
RunSource answers_in_memory(const std::string& name, int wrong) {
  std::vector<Prediction> rows;
  for (int at = 0; at < 60; ++at)
    rows.push_back({.label = at % 2 == 0 ? "a" : "b",
                    .predicted = (at + (at < wrong ? 1 : 0)) % 2 == 0 ? "a" : "b"});
  return predictions_in_memory(name, std::move(rows));
}

TEST(Api, ScoresComparesAndGatesValues) {
  const RunSource before = answers_in_memory("before", 0);
  const RunSource after = answers_in_memory("after", 12);
  EXPECT_DOUBLE_EQ(score({after})[0].figures.values["mcc"]->value, 0.6);
  const Comparison pair = compare({before, after})[0];
  EXPECT_EQ(pair.verdict, Comparison::Verdict::worse);
  EXPECT_NEAR(pair.p_value, 0x1p-11, 1e-15);
  EXPECT_DOUBLE_EQ(pair.figures["kappa"]->value, -0.4);
  EXPECT_FALSE(gate(after, before).passed());
  EXPECT_TRUE(gate(before, after).passed());
  EXPECT_FALSE(gate(before, after, {.bounds = {{"kappa.low", 1.1}}}).passed());
  EXPECT_THAT(error_of([] { predictions_in_memory("mine", {{.label = "a", .confidence = 80}}); }),
              HasSubstr("mine:1: a confidence"));
}

TEST(Api, EvaluatesInMemoryAsTheProgramDoesOnFiles) {
  const Program assay;
  Job job{.classifiers = {parse_spec("knn:lexical"), parse_spec("majority")}};
  Rows rows = tickets(45);
  for (std::size_t at = 0; Json& row : rows) {
    if (at++ % 5 > 0)
      row["text"] = row["text"].get<std::string>() + " " + row["label"].get<std::string>();
    job.corpus.cases.push_back({.id = row["id"], .text = row["text"], .label = row["label"]});
  }
  const std::vector<RunSummary> runs =
      evaluate(job, {.context = {.cache_folder = assay.path() / "own"}});
  EXPECT_TRUE(std::filesystem::is_empty(assay.path()));
  const Json stored =
      assay.only_run({"eval", assay.write_rows("c.jsonl", rows), "-c", "knn:lexical"});
  EXPECT_EQ(runs[0].figures.accuracy().low, stored["accuracy"]["low"]);
  EXPECT_EQ(runs[0].figures.values["log_loss"]->value, stored["calibration"]["log_loss"]);
  EXPECT_EQ(runs[1].tied_with_best, false);
  EXPECT_FALSE(gate(runs[1].source, runs[0].source).passed());

  job.corpus.cases[3].id = "t0";
  EXPECT_THAT(error_of([&] { evaluate(job); }), HasSubstr("cases:4: the id \"t0\" is taken"));
}

TEST(FigureTable, EveryRowIsScoredComparedBoundedTrackedAndReported) {
  const Program assay;
  assay.write_rows("c.jsonl", tickets(45));
  const Json run = assay.only_run({"eval", "c.jsonl", "-c", "knn:lexical,name=mine"});
  assay.only_run({"eval", "c.jsonl", "-c", "knn:lexical,name=mine"});
  const Json pair = assay.json({"compare", run["path"], "mine"})["pairs"][0];
  const Json point = assay.json({"history"})["classifiers"][0]["runs"][1];
  const std::string markdown = ascii_lower(assay.run({"report", "mine"}).out);
  for (const Figure& figure : figure_table()) {
    if ((figure.kinds & single_task) == 0) continue;  // See tests/kinds.
    const std::string name(figure.name);
    const auto value_in = [&](const Json& json) -> double {
      return figure.is_of_counts() ? json.at(name).at("value")
                                   : json.value("calibration", json).at(name);
    };
    EXPECT_EQ(value_in(pair), 0) << name;
    EXPECT_EQ(value_in(point), value_in(run)) << name;
    EXPECT_EQ(
        assay.run({"gate", "mine", "--min", name + "=" + std::to_string(value_in(run) - 0.01)})
            .status,
        0)
        << name;
    EXPECT_EQ(
        assay.run({"gate", run["path"], "--max", name + "=" + std::to_string(value_in(run) - 0.01)})
            .status,
        1)
        << name;
    EXPECT_THAT(assay.run({"history", "--figure", name}).out, HasSubstr(figure.title));
    EXPECT_THAT(markdown, HasSubstr(ascii_lower(figure.title)));
  }
}

TEST(FirstScreen, IsTheAnswerInFiftyLines) {
  const Program assay;
  const std::string out = assay
                              .run({"eval", "-c", "regex", "-c", "knn:lexical", "-c",
                                    "knn:lexical,k=3", "-c", "majority"})
                              .out;
  EXPECT_LE(std::ranges::count(out, '\n'), 50);
  EXPECT_THAT(
      out, testing::ContainsRegex("^regex is the most accurate, at [0-9.]+%, by more than chance"));
  for (const char* part :
       {"weakest of 9 labels", "Commonest confusions", "Dropped citations", " --full\n"})
    EXPECT_THAT(out, HasSubstr(part));
}

TEST(Compare, RefusesToPairByPositionRowsThatAreInAnotherOrder) {
  const Program assay;
  for (const std::string column : {"text", "city"}) {
    const std::string header = "label,predicted," + column + "\n";
    assay.write("a.csv", header + "a,a,Oslo\na,b,Rome\nb,b,Lima\n");
    assay.write("b.csv", header + "a,b,Rome\na,a,Oslo\nb,b,Lima\n");
    EXPECT_THAT(assay.run({"compare", "a.csv", "b.csv"}).err, HasSubstr("are in another order"));
    assay.write("b.csv", header + "a,b,Oslo\na,a,Rome\nb,b,Lima\n");
    EXPECT_EQ(assay.run({"compare", "a.csv", "b.csv"}).status, 0);
  }
}

TEST(GateAdvice, IsOnlyWhatCanWork) {
  const Program assay;
  assay.write("p.csv", "label,predicted,confidence\na,a,0.9\nb,a,0.9\n");
  EXPECT_THAT(assay.run({"gate", "p.csv", "--max", "ece=5"}).err, HasSubstr("write 5% as 0.05"));
  assay.write("old.csv", assay.read("p.csv"));
  const Finished failed = assay.run({"gate", "p.csv", "--baseline", "old.csv", "--max", "ece=0.1"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, testing::Not(HasSubstr("--accept")));
  assay.run({"eval", assay.write_rows("c.jsonl", tickets(30)), "-c", "majority", "--limit", "9"});
  EXPECT_THAT(assay.run({"gate", "results", "--min", "accuracy=0"}).out, HasSubstr("only a part"));
}

TEST(FirstScreen, NeverShortensTwoNamesToOne) {
  const Program assay;
  const std::string side(60, 'x');
  const std::string out = assay
                              .run({"eval", assay.write_rows("c.jsonl", tickets(30)), "--brief",
                                    "-c", "majority,name=" + side + "ONE" + side, "-c",
                                    "majority,name=" + side + "TWO" + side})
                              .out;
  for (const char* middle : {"ONE", "TWO"})
    EXPECT_THAT(out.substr(out.find("no answer")), HasSubstr(middle));
}

}  // namespace
}  // namespace assay
