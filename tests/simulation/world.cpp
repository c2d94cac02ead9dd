#include "tests/simulation/world.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace assay::simulation {

World::World(std::string name, std::size_t labels, double tail) : name_(std::move(name)) {
  double total = 0;
  for (std::size_t rank = 1; rank <= labels; ++rank)
    cumulative_.push_back(total += std::pow(rank, -tail));
  for (double& share : cumulative_) share /= total;
}

std::vector<Unit> World::draw_units(std::size_t count, Random& random) const {
  std::vector<Unit> units(count);
  for (Unit& unit : units) {
    unit = {static_cast<LabelId>(std::ranges::lower_bound(cumulative_, random.uniform()) -
                                 cumulative_.begin()),
            -std::log(1 - random.uniform()), random.uniform(), std::exp(random.normal() - 0.5)};
  }
  return units;
}

LoadedRun World::run_on(const std::vector<Unit>& units, Design design, MadeUpModel model,
                        Random& random) const {
  LoadedRun run;
  Outcomes& outcomes = run.outcomes;
  for (const Unit& unit : units) {
    const double recall = 1 - model.error_scale * (0.1 + 0.3 * unit.gold / (labels() - 1));
    const double chance = std::exp(unit.hardness * (1 - 1 / recall));
    const double confidence = model.overconfident ? std::pow(chance, 0.4) : chance;
    const auto cases = static_cast<std::uint32_t>(
        std::ceil(design.group_size * (design.is_uneven ? unit.size : 1)));
    for (std::uint32_t row = 0; row < cases * design.repeats; ++row) {
      const bool right = (random.uniform() < 0.7 ? unit.luck : random.uniform()) < chance;
      // Half of the mistakes go to a neighbouring label.
      const std::size_t step = random.uniform() < 0.5 ? 1 : 1 + random.below(labels() - 1);
      const auto answer = static_cast<LabelId>(right ? unit.gold : (unit.gold + step) % labels());
      outcomes.rows.push_back(
          {unit.gold, answer, answer,
           static_cast<std::uint32_t>(outcomes.case_count + row / design.repeats),
           static_cast<std::uint32_t>(outcomes.unit_count), row % design.repeats, confidence});
    }
    outcomes.case_count += cases;
    ++outcomes.unit_count;
  }
  // As in a real run, only the labels that occur are known.
  std::vector<LabelId> new_id(labels());
  for (const Outcome& row : outcomes.rows) new_id[row.gold] = new_id[row.predicted] = 1;
  for (std::size_t label = 0; label < labels(); ++label) {
    if (std::exchange(new_id[label], outcomes.labels.size()) == 1)
      outcomes.labels.push_back(fmt::format("{:03}", label));
  }
  outcomes.class_count = outcomes.labels.size();
  for (Outcome& row : outcomes.rows) {
    row.gold = new_id[row.gold];
    row.predicted = row.raw = new_id[row.predicted];
  }
  return run;
}

}  // namespace assay::simulation
