#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/random.h"
#include "support/text/display.h"
#include "support/text/text.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string refusal(const std::string& name, const std::string& content, Arguments flags = {}) {
  const Program assay;
  assay.write(name, content);
  flags.insert(flags.begin(), {"score", name});
  const Finished finished = assay.run(flags);
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(finished.out, "");
  return finished.err;
}

TEST(Score, NoFigureDependsOnTheOrderOfRows) {
  const Program assay;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    Rows rows;
    for (int at = 0; at < 150; ++at) {
      Json& row = rows.emplace_back(Json{{"id", at},
                                         {"label", random.below(4)},
                                         {"predicted", random.below(5)},
                                         {"confidence", random.below(50) / 49.0},
                                         {"probabilities", {{"1", random.uniform()}}},
                                         {"team", random.below(3)}});
      if (seed % 2 == 0) row["group"] = random.below(40);
    }
    const Json first = assay.only_run({"score", assay.write_rows("p.jsonl", rows)});
    random.shuffle(rows);
    EXPECT_EQ(assay.only_run({"score", assay.write_rows("p.jsonl", rows)}), first);
  }
}

TEST(Score, ReadsASpreadsheetsExport) {
  const Program assay;
  assay.write("p.csv",
              "\xEF\xBB\xBFResults of March\r\n\r\n;Label;Predicted;Confidence;Error\r\n"
              "0;Spam;spam ;0,9;\r\n1;ham;spam;0,7;\r\n2;ham;;;timed out\r\n3;ham;;;\r\n");
  const Json run = assay.only_run({"score", "p.csv"});
  EXPECT_EQ(run["confusion"]["labels"], Json({"Spam", "ham", "(abstain)", "(error)"}));
  EXPECT_EQ(run["confusion"]["counts"][1], Json({1, 0, 1, 1}));
  EXPECT_EQ(run["calibration"]["mean_confidence_wrong"], 0.7);
}

TEST(Score, TakesPandasFloatsForTheWholeNumbersThatTheyWere) {
  const Program assay;
  assay.write("p.csv", "y_true,y_pred,prob_0,prob_1\n1,1.0,0.5,0.5\n0,0.0,0.5,0.5\n");
  const Json run = assay.only_run({"score", "p.csv"});
  EXPECT_EQ(run["accuracy"]["value"], 1);
  EXPECT_NEAR(run["calibration"]["log_loss"], std::log(2), 1e-12);
}

TEST(Score, AppliesAFloorOnlyWhenAsked) {
  const Program assay;
  assay.write("p.csv",
              "label,predicted,confidence\ngenuine_bug,genuine_bug,0.3\nunknown,unknown,\n");
  EXPECT_EQ(assay.only_run({"score", "p.csv"})["accuracy"]["value"], 1);
  const Json floored = assay.only_run({"score", "p.csv", "--min-confidence", "0.5"});
  EXPECT_EQ(floored["confusion"]["counts"], Json::parse("[[0,1],[0,1]]"));
}

TEST(Score, NamesThePlaceAndTheMendOfBadInput) {
  EXPECT_THAT(refusal("p.csv", "label,guess\na,a\n"),
              HasSubstr("holds the prediction\n  columns: label, guess\n  choose one with --pred"));
  EXPECT_THAT(refusal("p.csv", "label,predicted,confidence\na,a,0.5\na,a,85\n"),
              HasSubstr("p.csv:3: \"confidence\" must be a number from 0 to 1, not 85"));
  EXPECT_THAT(refusal("p.csv", "label,predicted\na,a\n,a\n"),
              HasSubstr("p.csv:3: the label is missing"));
  EXPECT_THAT(refusal("p.csv", "id,label,predicted\nx,a,a\nx,b,a\n"), HasSubstr("p.csv:3: the id"));
  EXPECT_THAT(refusal("p.csv", "id,repeat,label,predicted\nx,0,a,a\nx,0,a,a\n"),
              HasSubstr("twice"));
  EXPECT_THAT(refusal("p.jsonl", R"({"label": "a", "predicted": ["a", "b"]})"),
              HasSubstr("several"));
  EXPECT_THAT(refusal("p.jsonl", ""), HasSubstr("p.jsonl"));
}

TEST(Score, RefusesMoreLabelsThanTheLimit) {
  std::string rows = "label,predicted\n";
  for (int at = 0; at <= 10'000; ++at) rows += fmt::format("l{0},l{0}\n", at);
  EXPECT_THAT(refusal("p.csv", rows), HasSubstr("10,000 distinct labels\n  that usually means"));
  EXPECT_THAT(refusal("p.csv", rows, {"--max-labels", "5"}), HasSubstr("p.csv:7: more than 5"));
}

TEST(Report, FitsAHundredColumnsAndKeepsTerminalCodesAsText) {
  const Program assay;
  for (const int labels : {12, 40}) {
    Rows rows;
    const auto label = [&](int at) {
      return fmt::format("\x1b[2J請求書の支払いに関する非常に長いお問い合わせの分類ラベルその{}",
                         at % labels);
    };
    for (int at = 0; at < 200; ++at) {
      rows.push_back({{"id", std::string(80, 'x') + std::to_string(at)},
                      {"label", label(at)},
                      {at % 50 == 0 ? "error" : "predicted", label(at + at % 3)},
                      {"confidence", at / 200.0},
                      {"text", label(0) + "\n" + label(1)},
                      {label(0), label(at % 2)}});
    }
    const std::string file = assay.write_rows("p.jsonl", rows);
    const std::string out =
        assay.run({"score", file}).out + assay.run({"score", file, "--full"}).out;
    EXPECT_THAT(out, HasSubstr(labels == 12 ? "Confusion matrix" : "Most confused pairs"));
    EXPECT_THAT(out, Not(HasSubstr("\x1b")));
    for (const std::string_view line : split(out, '\n'))
      EXPECT_LE(display_width(line), 100) << line;
  }
  EXPECT_EQ(display_width("請求 e\xCC\x81"), 6);
}

TEST(Formats, ARunOfTheFirstFormatOpensWhole) {
  const Program assay;
  const Path folder = source_path("tests/formats/run-1");
  const Json stored = Json::parse(read_bytes(folder / "metrics.json"));
  const Json run = assay.only_run({"score", folder.string()});
  for (const char* key : {"classifier", "n", "accuracy", "confusion", "citations", "slices"}) {
    EXPECT_EQ(run[key], stored[key]) << key;
  }
}

TEST(Formats, ARunOfALaterFormatAsksForAnUpgrade) {
  const Program assay;
  assay.write("run/run.json", R"({"format": 99})");
  EXPECT_THAT(assay.run({"score", "run"}).err, HasSubstr("upgrade assay"));
}

TEST(Score, TakesTheProbabilityOfOneOfTwoLabelsForBoth) {
  const Program assay;
  assay.write("p.csv", "y_test,predicted_class,prob_1\n1,1,0.9\n0,0,0.2\n");
  EXPECT_NEAR(assay.only_run({"score", "p.csv"})["calibration"]["log_loss"],
              -std::log(0.9 * 0.8) / 2, 1e-12);
}

TEST(Score, ChecksEveryProbabilityOfAWideTableAndUsesTheRightTwo) {
  const std::string start =
      "label,predicted,prob_a,prob_b,prob_c\n"
      "a,b,0.25000000000000000,0.625,0.125000\nC,c,0.100000,1e-1,0.8000000\n";
  const Program assay;
  assay.write("p.csv", start + "b,b,,0.5,0.5\n");
  const Json found = assay.only_run({"score", "p.csv"})["calibration"];
  EXPECT_NEAR(found["log_loss"], -std::log(0.25 * 0.8 * 0.5) / 3, 1e-12);
  EXPECT_NEAR(found["brier"], (0.625 * 0.625 + 0.2 * 0.2 + 0.5 * 0.5) / 3, 1e-12);
  for (const std::string bad :
       {"0.12345x", "0.123456x", "0.x23456789", "0.12345678:0123456", "1.500000"}) {
    EXPECT_THAT(refusal("p.csv", start + "a,a,0.5,0.5," + bad + "\n"),
                HasSubstr("p.csv:4: \"prob_c\" must be a number from 0 to 1"));
  }
}

TEST(Score, HasNoLogLossFromProbabilitiesOfOtherLabels) {
  const Program assay;
  assay.write("p.csv", "label,predicted,prob_n,prob_y\nno,no,0.9,0.1\nyes,yes,0.2,0.8\n");
  EXPECT_TRUE(assay.only_run({"score", "p.csv"})["calibration"]["log_loss"].is_null());
}

TEST(Score, ReadsProbabilitiesAsPandasWritesThem) {
  const Program assay;
  assay.write("p.csv", "label,predicted,probabilities\na,a,\"{'a': 0.9, 'b': 0.1}\"\n");
  EXPECT_NEAR(assay.only_run({"score", "p.csv"})["calibration"]["log_loss"], -std::log(0.9), 1e-12);
}

TEST(Score, AnErrorOfZeroOrOfNothingIsNoError) {
  const Program assay;
  assay.write("p.csv", "label,predicted,error\na,a,0.0\na,a,{}\na,a,[]\na,a,1.0\n");
  EXPECT_EQ(assay.only_run({"score", "p.csv"})["errors"], 1);
}

TEST(Score, WarnsOfMissingConfidencesAndProbabilities) {
  const Program assay;
  const auto warnings = [&](const std::string& content) {
    assay.write("p.csv", content);
    return assay.run({"score", "p.csv", "--min-confidence", "0.5"}).err;
  };
  EXPECT_THAT(warnings("label,pred,score\na,a,0.1\n"), HasSubstr("the floor changes nothing"));
  EXPECT_THAT(warnings("label,pred,prob_a\na,a,1\nb,b,0\nc,c,0\n"), HasSubstr("as 0 in 2 rows"));
}

TEST(Score, RefusesACaseInTwoGroups) {
  for (const std::string rows : {"1,a,a,g\n1,a,a,h\n", "1,a,a,\n1,a,a,h\n", "1,a,a,g\n1,a,a,\n"}) {
    EXPECT_THAT(refusal("p.csv", "id,label,predicted,group\n" + rows),
                HasSubstr("p.csv:3: the id \"1\" is in another group"));
  }
}

TEST(Score, SaysWhetherARowOrAFlagIsAtFault) {
  EXPECT_THAT(refusal("p.jsonl", "{\"label\":1,\"predicted\":1}\n{\"label\":1}\n"),
              HasSubstr("p.jsonl:2: this row has no prediction"));
  EXPECT_THAT(refusal("p.csv", "label,predicted\na,a\n", {"--label-column", "team"}),
              HasSubstr("there is no column \"team\""));
}

}  // namespace
}  // namespace assay
