// How often intervals cover the truth, and how often the gate is right, on made-up classifiers.
// Prints the tables of docs/comparing.md, and fails if a promise made there is broken.
// Its one optional argument is the number of trials.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "harness/compare/regression.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/text/text.h"

namespace assay {
namespace {

// In percent. At 400 cases the rarest label has 32.
constexpr std::array label_shares{30, 20, 14, 10, 10, 8, 8};
constexpr double usual_level = 0.8;
constexpr double noise = 0.15;
constexpr double alpha = 0.05;

struct Design {
  const char* name;
  std::uint32_t group_size;
  std::uint32_t repeats;
};

struct Unit {
  LabelId gold;
  double hardness;
};

LabelId draw_label(Random& random) {
  LabelId label = 0;
  for (auto left = static_cast<int>(random.below(100)); (left -= label_shares.at(label)) >= 0;)
    ++label;
  return label;
}

std::vector<Unit> draw_units(std::size_t count, Random& random) {
  std::vector<Unit> units(count);
  for (Unit& unit : units) unit = {draw_label(random), random.uniform()};
  return units;
}

// A row is right when its unit's hardness, with noise, is under the classifier's level. Half of
// the noise's variance is shared within the unit, so its rows tend to change together.
LoadedRun run_on(const std::vector<Unit>& units, Design design, double level, Random& random,
                 std::size_t labels = label_shares.size()) {
  LoadedRun run;
  Outcomes& outcomes = run.outcomes;
  for (std::size_t label = 0; label < labels; ++label)
    outcomes.labels.push_back(fmt::format("{:02}", label));
  outcomes.class_count = labels;
  for (const Unit& unit : units) {
    const double shared = random.normal();
    for (std::uint32_t row = 0; row < design.group_size * design.repeats; ++row) {
      const bool right =
          unit.hardness + noise * (shared + random.normal()) / std::sqrt(2.0) < level;
      const auto predicted =
          static_cast<LabelId>(right ? unit.gold : (unit.gold + 1 + random.below(2)) % labels);
      outcomes.rows.push_back(
          {unit.gold, predicted, predicted,
           static_cast<std::uint32_t>(outcomes.case_count + row / design.repeats),
           static_cast<std::uint32_t>(outcomes.unit_count), row % design.repeats});
    }
    outcomes.case_count += design.group_size;
    ++outcomes.unit_count;
  }
  return run;
}

bool gate_fails(const Pairing& pairing) {
  return std::ranges::any_of(regression_tests(pairing, alpha), &RegressionTest::failed);
}

bool covers(const Estimate& estimate, double truth) {
  return estimate.low <= truth && truth <= estimate.high;
}

enum Event {
  accuracy_covered,
  f1_covered,
  difference_covered,
  false_alarm,
  plain_false_alarm,
  caught,
  plain_caught,
  event_count
};

constexpr double worse_level = 0.745;

std::array<double, event_count> rates(std::size_t cases, Design design, std::size_t trials,
                                      const Figures& truth, double true_drop) {
  std::array<std::atomic<int>, event_count> counts{};
  parallel_for(trials, 0, [&](std::size_t trial) {
    Random random(cases + design.group_size + 10 * design.repeats, trial);
    const std::vector<Unit> units = draw_units(cases / design.group_size, random);
    const LoadedRun baseline = run_on(units, design, usual_level, random);
    const Pairing same = pair_runs(baseline, run_on(units, design, usual_level, random));
    const Pairing worse = pair_runs(baseline, run_on(units, design, worse_level, random));
    const Figures figures = compute_figures(baseline.outcomes, trial);
    const Estimate drop = overall_difference(worse).estimate();
    const std::array<bool, event_count> happened{
        covers(figures.accuracy(), truth.accuracy().value),
        covers(*figures.values["macro_f1"], truth.values["macro_f1"]->value),
        covers(drop, -true_drop),
        gate_fails(same),
        overall_difference(same).estimate().value < 0,
        gate_fails(worse),
        drop.value < 0};
    for (std::size_t event = 0; event < event_count; ++event)
      counts.at(event) += happened.at(event) ? 1 : 0;
  });
  std::array<double, event_count> shares{};
  for (std::size_t event = 0; event < event_count; ++event)
    shares.at(event) = 100.0 * counts.at(event) / trials;
  return shares;
}

double dead_label_caught(std::size_t trials) {
  constexpr std::size_t labels = 77;
  constexpr Design alone{"", 1, 1};
  std::atomic<int> count = 0;
  parallel_for(trials, 0, [&](std::size_t trial) {
    Random random(labels, trial);
    std::vector<Unit> units(labels * 40);
    for (std::size_t at = 0; at < units.size(); ++at)
      units[at] = {static_cast<LabelId>(at % labels), random.uniform()};
    const LoadedRun baseline = run_on(units, alone, usual_level, random, labels);
    for (Unit& unit : units) unit.hardness += unit.gold == trial % labels ? 100 : 0;
    count +=
        gate_fails(pair_runs(baseline, run_on(units, alone, usual_level, random, labels))) ? 1 : 0;
  });
  return 100.0 * count / trials;
}

bool simulate(std::size_t trials) {
  constexpr std::array designs{Design{"independent", 1, 1}, Design{"groups of 5", 5, 1},
                               Design{"3 repeats", 1, 3}};
  Random random(0);
  const std::vector<Unit> population = draw_units(2'000'000, random);
  const Figures truth =
      compute_figures(run_on(population, designs[0], usual_level, random).outcomes, 0);
  const double drop =
      truth.accuracy().value -
      compute_figures(run_on(population, designs[0], worse_level, random).outcomes, 0)
          .accuracy()
          .value;
  fmt::print("{} trials a row; true accuracy {:.1f}%; true drop {:.1f} points\n\n", trials,
             100 * truth.accuracy().value, 100 * drop);
  fmt::print(
      "| Cases | Design | Covers accuracy | Covers macro F1 | Covers the drop | False alarms | "
      "Plain gate's | Drop caught | Plain gate's |\n|--:|---|--:|--:|--:|--:|--:|--:|--:|\n");
  // A short run is held to the promises only as far as its own luck allows.
  const double luck = trials >= 1000 ? 0 : 200 * std::sqrt(0.05 * 0.95 / trials);
  bool kept = true;
  for (const std::size_t cases : {40, 400, 4000}) {
    for (const Design design : designs) {
      const std::array<double, event_count> shares = rates(cases, design, trials, truth, drop);
      fmt::print("| {} | {} |", with_commas(cases), design.name);
      for (const double share : shares) fmt::print(" {:.1f}% |", share);
      fmt::print("\n");
      const double coverage =
          std::min({shares[accuracy_covered], shares[f1_covered], shares[difference_covered]});
      kept = kept && shares[false_alarm] <= 5 + luck &&
             (cases / design.group_size < 400 || coverage >= 93 - luck);
    }
  }
  const double dead = dead_label_caught(trials);
  fmt::print("\nOne dead label of 77, with 40 cases each, is caught {:.1f}% of the time.\n", dead);
  return kept && dead >= 99;
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  const double trials = argc > 1 ? assay::parse_number(argv[1]).value_or(0) : 1000;
  return trials >= 1 && assay::simulate(static_cast<std::size_t>(trials)) ? 0 : 1;
}
