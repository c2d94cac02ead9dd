#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/label_sets.h"
#include "harness/compare/comparison.h"
#include "harness/metrics/alpha.h"
#include "harness/metrics/figures.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/text/text.h"
#include "tests/simulation/tally.h"

namespace assay::simulation {
namespace {

enum class Shape : std::uint8_t { sets, scale, weights, scope };
constexpr std::array shape_names{"Sets of 10 labels", "A scale of 5", "Log-normal weights",
                                 "Out of scope"};

constexpr std::uint32_t set_labels = 10;
constexpr LabelId scale_steps = 5;

// A set's bits are its number.
std::vector<std::string> labels_for(Shape shape) {
  std::vector<std::string> labels;
  for (LabelId label = 0; label < (shape == Shape::sets ? 1U << set_labels : scale_steps);
       ++label) {
    std::vector<std::string> members;
    for (std::uint32_t bit = 0; bit < set_labels; ++bit) {
      if ((label >> bit & 1) != 0) members.push_back(std::to_string(bit));
    }
    labels.push_back(shape == Shape::sets ? label_set(members) : std::to_string(label));
  }
  return labels;
}

LabelId draw_gold(Shape shape, Random& random) {
  if (shape != Shape::sets) return std::max(random.below(scale_steps), random.below(scale_steps));
  LabelId set = 0;
  for (std::uint32_t bit = 0; bit < set_labels; ++bit)
    set |= random.uniform() < 0.5 / (bit + 1) ? 1U << bit : 0;
  return set;
}

LabelId draw_answer(Shape shape, LabelId gold, double error, Random& random) {
  if (shape != Shape::sets) {
    if (random.uniform() >= error) return gold;
    return random.uniform() < 0.8 ? (gold == 0 ? 1 : gold - 1) : random.below(scale_steps);
  }
  for (std::uint32_t bit = 0; bit < set_labels; ++bit)
    gold ^= random.uniform() < ((gold >> bit & 1) != 0 ? error : error / 10) ? 1U << bit : 0;
  return gold;
}

// Two equal classifiers, and a worse one. A group's cases share their gold label and their
// hardness.
std::array<LoadedRun, 3> runs_of_shape(Shape shape, std::uint32_t cases, std::uint32_t group_size,
                                       Random random) {
  const LabelScheme scheme{shape == Shape::sets    ? TaskKind::multi
                           : shape == Shape::scale ? TaskKind::ordinal
                                                   : TaskKind::single};
  Outcomes blank{.labels = labels_for(shape),
                 .case_count = cases,
                 .unit_count = cases / group_size,
                 .is_weighted = shape == Shape::weights};
  blank.class_count = blank.labels.size();
  if (shape == Shape::scope) blank.abstention = scale_steps - 1;
  std::array<LoadedRun, 3> runs{{{.outcomes = blank}, {.outcomes = blank}, {.outcomes = blank}}};
  double weights = 0;
  for (std::uint32_t unit = 0; unit < blank.unit_count; ++unit) {
    const LabelId gold = draw_gold(shape, random);
    const double hardness = random.uniform();
    const double weight = blank.is_weighted ? std::exp(random.normal() + hardness) : 1;
    weights += weight;
    for (std::uint32_t item = unit * group_size; item < (unit + 1) * group_size; ++item) {
      for (LoadedRun& run : runs) {
        const LabelId answer =
            draw_answer(shape, gold, hardness * (&run == &runs.back() ? 0.7 : 0.5), random);
        run.outcomes.rows.push_back(
            {gold, answer, answer, item, unit, 0, 1 - hardness * random.uniform(), NAN, weight});
      }
    }
  }
  for (LoadedRun& run : runs) {
    for (Outcome& row : run.outcomes.rows)
      row.weight *= static_cast<double>(blank.unit_count) / weights;
    // A label that a sample lacks still counts, as one that a task lists does.
    run.outcomes.space =
        make_label_space(blank.labels, blank.class_count, scheme, blank.abstention);
  }
  return runs;
}

void try_shape(const std::array<LoadedRun, 3>& runs, const std::array<Figures, 2>& truths,
               Tally& tally) {
  const Figures found = compute_figures(runs[0].outcomes);
  const Comparison pair = compare(pair_runs(runs[0], runs[2]), runs[0], runs[2], {});
  for (const Figure& figure : figure_table()) {
    const std::optional<Estimate> value = found.values[figure.name];
    if (!value || (!figure.is_of_counts() && !figure.interval)) continue;
    const double truth = truths[0].values[figure.name]->value;
    tally.cover(fmt::format("0 {}", figure.name), *value, truth);
    if (figure.is_of_counts() && pair.figures[figure.name])
      tally.cover(fmt::format("2 {}", figure.name), *pair.figures[figure.name],
                  truths[1].values[figure.name]->value - truth);
  }
  for (const ClassFigures& each : found.classes) {
    const ClassFigures& whole =
        *std::ranges::find(truths[0].classes, each.label, &ClassFigures::label);
    tally.cover("1 recall", each.recall, whole.recall.value);
    tally.cover("1 precision", each.precision, whole.precision.value);
    tally.cover("1 f1", each.f1, whole.f1.value);
  }
  const std::vector<RegressionTest> tests =
      regression_tests(pair_runs(runs[0], runs[1]), usual_alpha);
  tally.count("alarm", std::ranges::any_of(tests, &RegressionTest::failed));
}

// Two to five annotators a case, who err as the classifiers do.
std::optional<Estimate> alpha_of_shape(Shape shape, const Outcomes& run, Random random) {
  std::vector<Ratings> cases;
  for (const Outcome& row : run.rows) {
    Ratings& ratings = cases.emplace_back(Ratings{.unit = row.unit, .weight = row.weight});
    const double error = random.uniform() / 2;
    for (std::size_t left = 2 + random.below(4); left > 0; --left)
      ratings.labels.push_back(draw_answer(shape, row.gold, error, random));
  }
  return krippendorff_alpha(cases, run.classes());
}

}  // namespace

bool simulate_kinds(std::size_t trials, double luck) {
  fmt::print(
      "| Task | Cases | Figures | A label's | Differences | Alpha | False alarms "
      "|\n|---|--:|--:|--:|--:|--:|--:|\n");
  bool kept = true;
  for (const Shape shape : {Shape::sets, Shape::scale, Shape::weights, Shape::scope}) {
    const auto whole = runs_of_shape(shape, 400'000, 1, Random(0));
    const std::array truths{compute_figures(whole[0].outcomes), compute_figures(whole[2].outcomes)};
    const double true_alpha = alpha_of_shape(shape, whole[0].outcomes, Random(1))->value;
    for (const std::uint32_t cases : {40, 400, 2000}) {
      std::array<double, 4> lowest{100, 100, 100, 100};
      double alarms = 0;
      for (const std::uint32_t group_size : {1, 5}) {
        Tally tally;
        parallel_for(trials, 0, [&](std::size_t trial) {
          const auto runs =
              runs_of_shape(shape, cases, group_size, Random(cases + group_size, trial));
          try_shape(runs, truths, tally);
          if (const auto alpha = alpha_of_shape(shape, runs[0].outcomes, Random(cases, trial)))
            tally.cover("3 alpha", *alpha, true_alpha);
        });
        for (const auto& [name, percentage] : tally.percentages()) {
          if (name == "alarm") {
            alarms = std::max(alarms, percentage);
            continue;
          }
          if (percentage < 92)
            fmt::print(stderr, "{} cases in groups of {}, {}: {:.1f}\n", cases, group_size, name,
                       percentage);
          lowest.at(name[0] - '0') = std::min(lowest.at(name[0] - '0'), percentage);
        }
      }
      fmt::print("| {} | {} | {:.1f} | {:.1f} |\n", shape_names.at(static_cast<std::size_t>(shape)),
                 with_commas(cases), fmt::join(lowest, " | "), alarms);
      kept = kept && std::ranges::min(lowest) >= 92 - luck && alarms <= 5 + luck;
    }
  }
  return kept;
}

}  // namespace assay::simulation
