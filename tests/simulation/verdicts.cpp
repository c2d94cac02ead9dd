#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/compare/drops.h"
#include "harness/compare/gate_checks.h"
#include "harness/compare/winner.h"
#include "harness/metrics/coverage.h"
#include "support/parallel.h"
#include "support/text/text.h"
#include "tests/simulation/tally.h"
#include "tests/simulation/world.h"

namespace assay::simulation {
namespace {

constexpr double promised_alarms = 5;

std::map<std::string, double> tallied(std::size_t trials,
                                      const std::function<void(Random&, Tally&)>& trial) {
  Tally tally;
  parallel_for(trials, 0, [&](std::size_t number) {
    Random random(1, number);
    trial(random, tally);
  });
  return tally.percentages();
}

void count_verdict(const std::string& name, const LoadedRun& baseline, const LoadedRun& run,
                   Tally& tally) {
  const GateOutcome outcome = worst_of(judge_change(baseline, baseline, run, {}).checks);
  tally.count(name + " failed", outcome == GateOutcome::failed);
  tally.count(name + " inconclusive", outcome == GateOutcome::inconclusive);
}

bool simulate_gate(const World& world, std::size_t trials, double luck) {
  bool kept = true;
  for (const std::size_t cases : {40, 100, 400, 4000}) {
    for (const Design design :
         {Design{"independent"}, Design{"groups of 5", 5}, Design{"3 repeats", 1, 3}}) {
      auto rates = tallied(trials, [&](Random& random, Tally& tally) {
        const std::vector<Unit> units = world.draw_units(cases / design.group_size, random);
        const LoadedRun baseline = world.run_on(units, design, {}, random);
        count_verdict("same", baseline, world.run_on(units, design, {}, random), tally);
        count_verdict("worse", baseline, world.run_on(units, design, {.error_scale = 1.55}, random),
                      tally);
      });
      fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |\n", with_commas(cases),
                 design.name, rates["same failed"], rates["same inconclusive"],
                 rates["worse failed"], rates["worse inconclusive"]);
      kept = kept && rates["same failed"] <= promised_alarms + luck;
    }
  }
  return kept;
}

double alarms_over_looks(const World& world, std::size_t trials) {
  constexpr std::size_t looks = 24;
  return tallied(trials, [&](Random& random, Tally& tally) {
    const std::vector<Unit> units = world.draw_units(400, random);
    std::array<RunPoint, looks + 1> points;
    std::vector<const RunPoint*> chain;
    bool alarmed = false;
    for (RunPoint& point : points) {
      LoadedRun run = world.run_on(units, {}, {}, random);
      for (std::size_t item = 0; item < units.size(); ++item) run.ids.add(std::to_string(item));
      point.values.set("accuracy", {accuracy_of(run)});
      point.digest = digest_of(run);
      chain.push_back(&point);
      alarmed = alarmed || !find_drops(chain, usual_alpha).empty();
    }
    tally.count("", alarmed);
  })[""];
}

// Of 20 equal classifiers on 100 cases: the best's score and its corrected one, less the truth.
std::map<std::string, double> winners_luck(const World& world, std::size_t trials) {
  return tallied(trials, [&](Random& random, Tally& tally) {
    const std::vector<Unit> units = world.draw_units(100, random);
    std::vector<LoadedRun> runs(20);
    double truth = 0;
    for (LoadedRun& run : runs) {
      run = world.run_on(units, {}, {}, random);
      truth += accuracy_of(run) / runs.size();
    }
    const LoadedRun& best = *std::ranges::max_element(runs, {}, accuracy_of);
    Winner winner(best);
    for (const LoadedRun& run : runs) {
      if (&run != &best) winner.add_rival(run.source.classifier, pair_runs(run, best));
    }
    tally.add("plain", accuracy_of(best) - truth);
    tally.add("corrected", winner.expected_accuracy(0) - truth);
  });
}

// Accuracy rises from `least` at a confidence of 0 to `most` at 1.
double floors_that_miss(double least, double most, double target, std::size_t trials) {
  return tallied(trials, [&](Random& random, Tally& tally) {
    constexpr std::uint32_t cases = 4000;
    Outcomes outcomes{{"a", "b"}, 2, cases, cases};
    std::vector<std::uint8_t> halves;
    for (std::uint32_t item = 0; item < cases; ++item) {
      const double confidence = random.uniform();
      const LabelId answer = random.uniform() < std::lerp(least, most, confidence) ? 0 : 1;
      outcomes.rows.push_back({0, answer, answer, item, item, 0, confidence});
      halves.push_back(item % 2);
    }
    const auto chosen = choose_floor(outcomes, {}, halves, target).cautious;
    tally.count("", chosen && std::lerp(least, most, (1 + chosen->chosen_on.floor) / 2) < target);
  })[""];
}

}  // namespace

bool simulate_verdicts(std::size_t trials, double luck) {
  const World world("", 7, 1);
  fmt::print(
      "| Cases | Design | Unchanged: fails | inconclusive | 10 points worse: fails | inconclusive "
      "|\n|--:|---|--:|--:|--:|--:|\n");
  const bool gate_holds = simulate_gate(world, trials, luck);
  const double alarms = alarms_over_looks(world, trials);
  fmt::print("\nAn unchanged history, looked at 24 times, ever alarms in {:.1f}%.\n", alarms);
  auto winner = winners_luck(world, trials);
  fmt::print("The best of 20 is off by {:+.1f} points, and by {:+.1f} once corrected.\n",
             winner["plain"], winner["corrected"]);
  const double sloping = floors_that_miss(0.5, 1, 0.9, trials);
  const double flat = floors_that_miss(0.899, 0.899, 0.9, trials);
  fmt::print(
      "A floor misses its target in {:.1f}%; where all fall just short, one is given in {:.1f}%.\n",
      sloping, flat);
  return gate_holds && std::max({alarms, sloping, flat}) <= promised_alarms + luck &&
         std::abs(winner["corrected"]) <= 1.5;
}

}  // namespace assay::simulation
