#include "harness/import/plain_run.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>

#include "harness/import/outcome_builder.h"
#include "harness/metrics/claims.h"
#include "harness/metrics/table_sampler.h"
#include "support/io/temporary_folder.h"
#include "support/random.h"

namespace assay {
namespace {

std::string spelled_out(const Outcomes& outcomes, const NameTable& ids, const Totals& totals) {
  std::string text = fmt::format("{} {} {} {} {}\n", outcomes.labels.size(), outcomes.class_count,
                                 outcomes.case_count, outcomes.unit_count, outcomes.slices.size());
  for (const Outcome& row : outcomes.rows) {
    text +=
        fmt::format("{} {} {} {} {} {} {} {} {} {}\n", ids.size() > 0 ? ids[row.item] : "",
                    outcomes.labels[row.gold], outcomes.labels[row.predicted], row.gold, row.raw,
                    row.item, row.unit, row.repeat, row.confidence, row.gold_probability);
  }
  for (const Mistake& each : totals.confident_mistakes) {
    text += fmt::format("{} {} {} {}\n", each.id, each.label, each.predicted, each.confidence);
  }
  return text;
}

// With its warnings and its error, so that a file that draws one cannot pass for plain.
std::string read_generally(const Path& file, bool keep_ids) {
  std::string said;
  const Notify notify = [&](const std::string& message) { said += message; };
  try {
    OutcomeBuilder builder("", {}, notify);
    TotalsBuilder totals;
    read_predictions(file, {.notify = notify}, [&](const Prediction& row, std::size_t line) {
      builder.add(row, line);
      totals.add(row);
    });
    const Outcomes outcomes = builder.take_outcomes();
    return said +
           spelled_out(outcomes, keep_ids ? builder.take_ids() : NameTable(), totals.finish());
  } catch (const Error& error) {
    return error.what();
  }
}

std::string plain_file(Random& random) {
  constexpr auto forms = std::to_array<std::array<std::string_view, 2>>({
      {"id,label,predicted,confidence", "c{0},{1},{2},{3}"},
      {",y_true,y_pred", "{0},{1},{2}"},
      {"\xEF\xBB\xBF\"confidence\",\"gold\",\"pred\"", R"({3},"{1}","{2}")"},
      {"", R"({{"id": {0}, "label": "{1}", "predicted": "{2}", "confidence": {3}}})"},
      {"", R"({{"label":"{1}","predicted":"{2}","id":"a-rather-long-name-{0}-of-a-case"}})"},
  });
  constexpr auto labels = std::to_array<std::string_view>(
      {"a", "1", "caf\u00E9", "not spam", "the_same_1_ends_twice", "the_same_2_ends_twice"});
  const auto [header, form] = forms[random.below(forms.size())];
  const std::string end = random.below(2) == 0 ? "\n" : "\r\n";
  std::string text = header.empty() ? "" : std::string(header) + end;
  for (std::size_t at = 0, rows = 2 + random.below(60); at < rows; ++at) {
    const double chance = random.uniform();
    const std::array spellings{fmt::format("{}", chance), fmt::format("{:.1f}", chance),
                               fmt::format("{:.{}f}", chance, random.below(12)),
                               fmt::format("{}", chance / 1e9)};
    const std::string_view gold = labels[random.below(labels.size())];
    text += fmt::format(fmt::runtime(form), at, gold,
                        at == 0 ? gold : labels[random.below(labels.size())],
                        spellings[random.below(spellings.size())]) +
            end;
  }
  return random.below(4) == 0 ? text.substr(0, text.size() - end.size()) : text;
}

void damage(std::string& text, Random& random) {
  constexpr auto strays = std::to_array<std::string_view>(
      {" ", ",", "\"", "\\", "\n",     "\r",   "\t",           "0", "9",      ".0", "e",
       "-", "A", "%",  "}",  "\u00A0", "\xE9", "\xEF\xBB\xBF", ";", "\\u0041"});
  const std::size_t at = random.below(text.size());
  const std::size_t kind = random.below(8);
  if (kind == 0) {
    text += text.substr(text.rfind('\n', text.size() - 3) + 1);
  } else if (kind == 1) {
    text += text.substr(0, text.find('\n') + 1);
  } else if (kind == 2) {
    text.erase(at, 1 + random.below(3));
  } else if (const std::size_t label = text.rfind("not spam"); kind == 3 && label != text.npos) {
    text.replace(label, 8, std::array{"(error)", "(abstain)", "nan", "1.0", "A", ""}[at % 6]);
  } else {
    text.replace(at, random.below(2), strays[random.below(strays.size())]);
  }
}

TEST(PlainRun, EqualsTheGeneralReadersOrLeavesTheFileToIt) {
  const TemporaryFolder folder;
  const Path file = folder.path() / "p";
  std::size_t damaged_yet_plain = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    std::string text = plain_file(random);
    const bool damaged = seed % 5 > 0;
    if (damaged) damage(text, random);
    std::filesystem::remove(file);  // Overwriting would wait for the disk.
    std::ofstream(file, std::ios::binary) << text;
    const PlainOptions plain{.keep_ids = seed % 2 == 0, .piece_bytes = 1 + random.below(1500)};
    const std::optional<LoadedRun> run = load_plain_run({.predictions = file}, {}, plain);
    ASSERT_TRUE(run || damaged) << text;
    if (!run) continue;
    if (damaged) ++damaged_yet_plain;
    ASSERT_EQ(spelled_out(run->outcomes, run->ids, run->totals),
              read_generally(file, plain.keep_ids))
        << text;
  }
  EXPECT_GT(damaged_yet_plain, 50U);
}

TEST(SortedClaims, AreInOrderHoweverTheConfidencesCrowd) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    std::vector<Outcome> rows(seed < 2 ? 60'000 : random.below(3000));
    std::vector<Claim> expected;
    for (Outcome& row : rows) {
      const double chance = random.uniform();
      const std::array<double, 5> kinds{chance, 1 - chance * 1e-12, std::round(chance * 4) / 4,
                                        std::pow(chance, 50), NAN};
      row = {.raw = static_cast<LabelId>(random.below(2)),
             .confidence = kinds[seed % 2 == 0 ? random.below(5) : seed / 2 % 5]};
      if (row.has_confidence()) expected.push_back({row.confidence, row.raw_right()});
    }
    std::sort(expected.begin(), expected.end());  // NOLINT(modernize-use-ranges): a partial order
    EXPECT_TRUE(sorted_claims(rows) == expected) << seed;
  }
}

TEST(TableSampler, DrawsHaveTheMultinomialsTotalMeansAndVariances) {
  const std::vector<std::int64_t> counts{0, 1, 3, 40, 956, 9000};
  constexpr double draws = 20'000;
  const TableSampler sampler(counts);
  std::vector<double> gaps(counts.size());
  std::vector<double> squares(counts.size());
  for (std::uint64_t draw = 0; draw < 20'000; ++draw) {
    Random random(0, draw);
    const std::vector<std::int64_t> drawn = sampler.draw(random);
    ASSERT_EQ(std::reduce(drawn.begin(), drawn.end()), 10'000);
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      gaps[cell] += drawn[cell] - counts[cell];
      squares[cell] += std::pow(drawn[cell] - counts[cell], 2);
    }
  }
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    const double variance = counts[cell] * (1 - counts[cell] / 10'000.0);
    EXPECT_NEAR(gaps[cell] / draws, 0, 4 * std::sqrt(variance / draws));
    EXPECT_NEAR(squares[cell] / draws, variance, 0.05 * variance);
  }
}

}  // namespace
}  // namespace assay
