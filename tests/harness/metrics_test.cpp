#include <gmock/gmock.h>

#include "harness/import/loaded_run.h"
#include "harness/metrics/citations.h"
#include "harness/metrics/figures.h"
#include "harness/metrics/proportion.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

constexpr double exact = 1e-12;

Figures figures_of(const std::vector<Prediction>& rows) {
  return compute_figures(load_run(predictions_in_memory("test", rows), {}).outcomes);
}

// A letter a row; "!" is an error.
Figures figures_of(std::string_view gold, std::string_view predicted) {
  std::vector<Prediction> rows;
  for (std::size_t at = 0; at < gold.size(); ++at) {
    rows.push_back(
        {.label = std::string(1, gold[at]),
         .predicted = predicted[at] == '!' ? error_column : std::string(1, predicted[at])});
  }
  return figures_of(rows);
}

TEST(Figures, EqualScikitLearnsWithAnErrorAndLabelsOnOneSideOnly) {
  const Figures figures = figures_of("aaaaabbbbccd", "aaab!bbaecac");
  EXPECT_EQ(figures.errors, 1);
  EXPECT_THAT(figures.labels, ElementsAre("a", "b", "c", "d", "e", "(error)"));
  EXPECT_NEAR(figures.values["macro_f1"]->value, 0.33428571428571424, exact);
  EXPECT_NEAR(figures.values["weighted_f1"]->value, 0.5238095238095238, exact);
  EXPECT_NEAR(figures.values["balanced_accuracy"]->value, 0.4, exact);
  EXPECT_NEAR(figures.values["mcc"]->value, 0.3070661800532518, exact);
  EXPECT_NEAR(figures.values["kappa"]->value, 0.30097087378640786, exact);
  EXPECT_NEAR(figures.accuracy().low, 0.253781597633706, exact);           // statsmodels
  EXPECT_NEAR(figures.classes[0].recall.high, 0.8823792257673522, exact);  // statsmodels
}

TEST(Figures, KappaIsUndefinedWhenThereIsOneLabel) {
  const Figures figures = figures_of("aaa", "aaa");
  EXPECT_FALSE(figures.values["kappa"]);
  EXPECT_FALSE(figures.values["ece"]);
}

TEST(Wilson, StaysBelowCertaintyWhenEveryCaseIsRight) {
  EXPECT_NEAR(wilson_interval(10, 10).low, 0.7225, 1e-4);  // statsmodels
  EXPECT_EQ(wilson_interval(10, 10).high, 1);
}

TEST(Proportion, TakesWilsonsIntervalAtTheEffectiveSize) {
  Proportion share;
  for (const auto& [right, rows] : {std::pair(4, 4), {1, 3}, {3, 3}, {0, 2}, {2, 4}}) {
    share.add_unit(right, rows);
  }
  EXPECT_NEAR(share.effective_size(), 7.4897778832964015, exact);  // NumPy
  EXPECT_NEAR(share.estimate().low, 0.19885652360735878, 1e-9);    // SciPy, at t(3.55)
  EXPECT_NEAR(share.estimate().high, 0.9179721118711737, 1e-9);
}

TEST(Proportion, CountsUnitsWhenTheyDoNotVary) {
  Proportion share;
  for (int unit = 0; unit < 6; ++unit) share.add_unit(1, 3);
  EXPECT_EQ(share.effective_size(), 6);
}

TEST(Figures, CopiesOfACaseDoNotNarrowAnInterval) {
  const auto width = [](std::uint32_t copies, const char* figure) {
    std::vector<Prediction> rows;
    for (int item = 0; item < 200; ++item) {
      for (std::uint32_t repeat = 0; repeat < copies; ++repeat) {
        rows.push_back({.id = std::to_string(item),
                        .repeat = repeat,
                        .label = item % 2 == 0 ? "a" : "b",
                        .predicted = item % 2 == (item % 5 == 0 ? 1 : 0) ? "a" : "b"});
      }
    }
    const Estimate estimate = *figures_of(rows).values[figure];
    return estimate.high - estimate.low;
  };
  EXPECT_NEAR(width(10, "accuracy") / width(1, "accuracy"), 1, 0.02);
  EXPECT_NEAR(width(10, "macro_f1") / width(1, "macro_f1"), 1, 0.1);
}

TEST(Jackknife, GivesTheVarianceAndBiasOfTheSquareOfAShare) {
  // One by one, and in bundles.
  for (const std::uint32_t cells : {10U, 10'000U}) {
    const std::vector<std::int64_t> counts(cells, 3);
    const double size = 3.0 * cells;
    const auto spreads = Jackknife(counts).spreads([&](std::span<const CellCount> left_out) {
      double even = size / 2;
      double all = size;
      for (const CellCount each : left_out) {
        even -= each.cell % 2 == 0 ? each.count : 0;
        all -= each.count;
      }
      return std::vector{even / all, even * even / (all * all)};
    });
    const double variance = 0.25 / (size - 1);
    const double tolerance = cells == 10 ? exact : variance / 10;
    EXPECT_NEAR(spreads[0].variance, variance, tolerance);
    EXPECT_NEAR(spreads[1].bias, variance, tolerance);
  }
}

TEST(Figures, ALabelsF1HasWilsonsIntervalOfItsJaccardIndex) {
  // 6 of 12, for which statsmodels gives 0.2538 to 0.7462.
  const Estimate f1 = figures_of("aaaaaaaaaabbbb", "aaaaaabbbbaabb").classes[0].f1;
  EXPECT_NEAR(f1.low, 2 * 0.253781597633706 / 1.253781597633706, exact);
  EXPECT_NEAR(f1.high, 2 * 0.746218402366294 / 1.746218402366294, exact);
  EXPECT_NEAR(part_interval(0, 1).high, 0.975, exact);
}

TEST(Figures, NoIntervalIsAPointAndOneGoldLabelGivesNone) {
  const Figures perfect = figures_of("aaabbbccc", "aaabbbccc");
  for (const Figure& figure : figure_table()) {
    if (!figure.is_of_counts()) continue;
    EXPECT_LT(perfect.values[figure.name]->low, 0.75) << figure.name;
  }
  const Figures one_label = figures_of("aaaaaa", "aaaaab");
  EXPECT_EQ(one_label.values["mcc"]->low, -1);
  EXPECT_THAT(one_label.label_warnings,
              testing::Contains(testing::HasSubstr("only one gold label")));
}

TEST(Calibration, AHundredRightAtNinetyNineInAHundredShowNoFault) {
  const Figures figures = figures_of(
      std::vector<Prediction>(100, {.label = "a", .predicted = "a", .confidence = 0.99}));
  EXPECT_EQ(figures.calibration.verdict, Calibration::Verdict::no_evidence);
  EXPECT_EQ(figures.values["ece"]->low, 0);
}

TEST(Calibration, CopiesOfACaseChangeNeitherTheNoiseNorTheIntervals) {
  const auto with_copies = [](std::uint32_t copies) {
    std::vector<Prediction> rows;
    for (std::uint32_t at = 0; at < 600 * copies; ++at) {
      const std::uint32_t item = at % 600;
      rows.push_back({.id = std::to_string(item),
                      .repeat = at / 600,
                      .label = "a",
                      .predicted = item % 5 < 3 ? "a" : "b",
                      .confidence = 0.7 + 0.1 * (item % 3)});
    }
    return figures_of(rows);
  };
  const Figures once = with_copies(1);
  const Figures often = with_copies(5);
  EXPECT_NEAR(*often.calibration.ece_noise / *once.calibration.ece_noise, 1, 0.01);
  for (const char* name : {"ece", "brier", "auroc"}) {
    EXPECT_LT(once.values[name]->high - once.values[name]->low, 0.12);
    EXPECT_NEAR(often.values[name]->low, once.values[name]->low, 1e-3) << name;
  }
  EXPECT_EQ(often.calibration.verdict, Calibration::Verdict::overconfident);
  EXPECT_NEAR(often.calibration.overconfidence.value, 0.2, 1e-9);
}

TEST(Calibration, EqualsScikitLearnsWithTies) {
  const std::vector<Confidence> confidences{{0.2, false}, {0.2, true}, {0.6, false},
                                            {0.6, true},  {0.9, true}, {1.0, false}};
  EXPECT_NEAR(brier_score(confidences), 0.36833333333333335, exact);
  EXPECT_NEAR(*auroc(confidences), 0.4444444444444445, exact);
  EXPECT_NEAR(expected_calibration_error(confidences), (0.6 + 0.2 + 0.1 + 1.0) / 6, exact);
  EXPECT_NEAR(*log_loss(std::vector<Outcome>{{.gold_probability = 0.8}, {.gold_probability = 0}}),
              18.13339847021568, exact);
}

TEST(Calibration, BinsAreClosedOnTheRight) {
  EXPECT_EQ(bin_of(0), 0);
  EXPECT_EQ(bin_of(0.2), 2);
  EXPECT_EQ(bin_of(0.2001), 3);
  EXPECT_EQ(bin_of(1), 14);
}

TEST(Calibration, NoiseIsTheMeanGapOfABinomial) {
  std::vector<Confidence> confidences;
  for (std::uint32_t unit = 0; unit < 20; ++unit) confidences.push_back({0.7, false, unit});
  EXPECT_NEAR(ece_noise(confidences), 0.08048837275644577, exact);  // SciPy
  EXPECT_EQ(ece_noise(std::vector<Confidence>(20, {1.0})), 0);
}

TEST(Calibration, IsAboutTheLabelBeforeTheFloor) {
  const Figures figures = figures_of(
      {{.label = "a", .predicted = abstain_column, .raw_predicted = "a", .confidence = 0.4},
       {.label = "a", .predicted = abstain_column, .raw_predicted = "z", .confidence = 0.2}});
  EXPECT_EQ(figures.accuracy().value, 0);
  EXPECT_EQ(figures.calibration.mean_confidence_right, 0.4);
  EXPECT_THAT(figures.labels, ElementsAre("a", "(abstain)"));
}

TEST(Citations, AreKeptOnlyAsAWholeLineOrTwelveCharactersOfTheText) {
  const CheckedCitations checked =
      check_citations(Texts{"FAIL", "connection\n  refused", "refused", "never in the text", " ",
                            "接続が拒否されました"},
                      "  FAIL \ndial: connection refused\nエラー: 接続が拒否されました");
  EXPECT_THAT(checked.kept, ElementsAre("FAIL", "connection\n  refused"));
  EXPECT_THAT(checked.dropped, ElementsAre("refused", "never in the text", "接続が拒否されました"));
  EXPECT_THAT(check_citations(Texts{"\t"}, "a").dropped, IsEmpty());
}

TEST(Citations, HitEvidenceThatTheyHoldOrArePartOf) {
  const Texts evidence{"dial: connection refused"};
  EXPECT_TRUE(hits_evidence(Texts{"connection refused"}, evidence));
  EXPECT_TRUE(hits_evidence(Texts{"12:00 dial: connection  refused!"}, evidence));
  EXPECT_FALSE(hits_evidence(Texts{"dial", "exit code 1 was returned"}, evidence));
}

}  // namespace
}  // namespace assay
