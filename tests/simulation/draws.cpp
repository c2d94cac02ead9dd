#include <fmt/core.h>

#include <array>

#include "harness/suite/tabulate.h"
#include "support/parallel.h"
#include "tests/simulation/tally.h"
#include "tests/simulation/world.h"

namespace assay::simulation {
namespace {

// How a draw scales the errors, in steps of the spread. They are skewed, as bad draws are.
constexpr std::array draw_effects{-1.2, -0.9, -0.6, -0.4, -0.2, 0.0, 0.2, 0.5, 0.9, 1.7};
constexpr Design plain{"independent"};

MadeUpModel model_of_draw(double effect, double spread) { return {1 + spread * effect}; }

Suite suite_of_twins(const World& world, std::size_t cases, std::size_t draws, double spread,
                     Random& random) {
  const std::vector<Unit> units = world.draw_units(cases, random);
  std::vector<RunSummary> runs;
  for (const char* method : {"a", "b"}) {
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const double effect = draw_effects.at(random.below(draw_effects.size()));
      LoadedRun run = world.run_on(units, plain, model_of_draw(effect, spread), random);
      run.source = {.method = method, .seed = std::to_string(draw)};
      runs.push_back(summarise(std::move(run)));
    }
  }
  return *tabulate(std::move(runs)).suite;
}

std::map<std::string, double> true_means(const World& world, double spread) {
  Random random(1);
  Tally truth;
  for (const double effect : draw_effects) {
    const LoadedRun run = world.run_on(world.draw_units(200'000, random), plain,
                                       model_of_draw(effect, spread), random);
    const FigureValues values = compute_figures(run.outcomes).values;
    for (const char* figure : {"accuracy", "macro_f1"}) truth.add(figure, values[figure]->value);
  }
  return truth.percentages();
}

}  // namespace

bool simulate_draws(std::size_t trials, double luck) {
  constexpr std::size_t draws = 5;
  const World world("7, uneven", 7, 1);
  fmt::print(
      "| SD of the error between draws | Cases | Accuracy | Macro F1 | False wins "
      "|\n|--:|--:|--:|--:|--:|\n");
  bool kept = true;
  for (const double spread : {0.0, 0.1, 0.4}) {
    const std::map<std::string, double> truth = true_means(world, spread);
    for (const std::size_t cases : {40, 400, 4000}) {
      Tally tally;
      parallel_for(trials, 0, [&](std::size_t trial) {
        Random random(cases, trial);
        const SuiteColumn column =
            suite_of_twins(world, cases, draws, spread, random).columns.front();
        for (const SuiteCell& cell : column.cells) {
          for (const auto& [figure, mean] : truth)
            tally.cover(figure, *cell.values[figure], mean / 100);
        }
        tally.count("win", column.comparisons.front().winner != 0);
      });
      std::map<std::string, double> found = tally.percentages();
      fmt::print("| {:.0f}% of it | {} | {:.1f} | {:.1f} | {:.1f} |\n", 82 * spread, cases,
                 found["accuracy"], found["macro_f1"], found["win"]);
      kept = kept && std::min(found["accuracy"], found["macro_f1"]) >= 92 - luck &&
             found["win"] <= 8 + luck;
    }
  }
  return kept;
}

}  // namespace assay::simulation
