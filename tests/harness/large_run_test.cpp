#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "harness/import/loaded_run.h"
#include "harness/metrics/calibration.h"
#include "support/random.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

// Several pieces' worth, in which repeats, groups and slices run from one piece into the next.
TEST(LargeRun, IsReadInPiecesAsItIsInOne) {
  Random random(1);
  std::vector<Prediction> rows;
  std::string csv = "id,repeat,group,label,predicted,prob_a,prob_b,team,must_pass,text\n";
  for (std::uint32_t at = 0; at < 30'000; ++at) {
    const std::uint32_t item = at % 10'000;
    const double chance = random.uniform();
    const Prediction& row =
        rows.emplace_back(Prediction{.id = fmt::format("c{}", item),
                                     .repeat = at / 10'000,
                                     .label = item % 3 == 0 ? "a" : "b",
                                     .predicted = chance > 0.5 ? "a" : "b",
                                     .confidence = std::max(chance, 1 - chance),
                                     .probabilities = {{"a", chance}, {"b", 1 - chance}},
                                     .group = fmt::format("g{}", item % 700),
                                     .must_pass = at % 9000 == 0,
                                     .slices = {{"team", std::to_string(at / 4000)}},
                                     .text = "two\nlines"});
    csv += fmt::format("{},{},{},{},{},{},{},{},{},\"{}\"\n", row.id, *row.repeat, row.group,
                       row.label, row.predicted, chance, 1 - chance, row.slices[0].second,
                       row.must_pass, row.text);
  }
  const Scratch scratch;
  const LoadedRun read = load_run(find_run(scratch.write("p.csv", csv)), {});
  const LoadedRun whole = load_run(predictions_in_memory("p", rows), {});
  const auto values = [](const Outcome& row) {
    return std::tuple(row.gold, row.predicted, row.item, row.unit, row.repeat, row.confidence,
                      row.gold_probability);
  };
  EXPECT_TRUE(std::ranges::equal(read.outcomes.rows, whole.outcomes.rows, {}, values, values));
  EXPECT_EQ(read.outcomes.unit_count, 700);
  EXPECT_THAT(read.outcomes.must_pass, testing::ElementsAre(0, 9000, 8000, 7000));
  EXPECT_TRUE(read.outcomes.slices.at(0).value_of_row == whole.outcomes.slices.at(0).value_of_row);
  EXPECT_TRUE(std::ranges::equal(read.totals.confident_mistakes, whole.totals.confident_mistakes,
                                 {}, &Mistake::id, &Mistake::id));

  scratch.write("p.csv", csv + "c1,5,g1,a,a,1,0,0,false,x\n");
  EXPECT_THAT(error_of([&] { load_run(find_run(scratch.path() / "p.csv"), {}); }),
              testing::HasSubstr("p.csv:60002: the id \"c1\" has the gold label"));
}

TEST(SortedConfidences, AreInOrderHoweverTheConfidencesCrowd) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    std::vector<Outcome> rows(seed < 2 ? 60'000 : random.below(3000));
    std::vector<Confidence> expected;
    for (Outcome& row : rows) {
      const double chance = random.uniform();
      const std::array<double, 5> kinds{chance, 1 - chance * 1e-12, std::round(chance * 4) / 4,
                                        std::pow(chance, 50), NAN};
      row = {.raw = static_cast<LabelId>(random.below(2)),
             .confidence = kinds[seed % 2 == 0 ? random.below(5) : seed / 2 % 5]};
      if (row.has_confidence()) expected.push_back({row.confidence, row.raw_right()});
    }
    std::sort(expected.begin(), expected.end());  // NOLINT(modernize-use-ranges): a partial order
    const auto stated = [](const Confidence& each) {
      return std::pair(each.confidence, each.right);
    };
    EXPECT_TRUE(std::ranges::equal(sorted_confidences(rows), expected, {}, stated, stated)) << seed;
  }
}

}  // namespace
}  // namespace assay
