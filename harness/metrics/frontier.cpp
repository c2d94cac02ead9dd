#include "harness/metrics/frontier.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>

#include "harness/metrics/coverage.h"
#include "harness/metrics/paired_difference.h"
#include "harness/metrics/proportion.h"

namespace assay {
namespace {

constexpr std::size_t most_budgets = 12;
constexpr std::size_t no_fold = cascade_folds;

// Thresholds tried a stage, by the number of runs: their combinations stay in the thousands.
constexpr std::array<std::size_t, most_cascade_runs + 1> grid_size{0, 0, 200, 30, 10, 5};

// Rows that every candidate treats alike.
struct Cell {
  std::array<double, most_cascade_runs> threshold_met{};
  std::size_t fold = 0;
  auto operator<=>(const Cell&) const = default;
};

struct CellSums {
  std::array<std::int64_t, most_cascade_runs> right{};
  std::array<std::int64_t, most_cascade_runs> cost{};
};

struct Candidate {
  std::vector<CascadeStage> stages;
  std::int64_t cost = 0;
  std::int64_t right = 0;
  std::array<std::int64_t, cascade_folds + 1> right_in_fold{};

  std::int64_t right_without(std::size_t fold) const { return right - right_in_fold.at(fold); }
};

// Picks a candidate without looking at one fold's labels.
using Rule = std::function<const Candidate*(std::size_t fold)>;

// Rising from 0, at even steps through the confidences. No label has a say in them.
std::vector<double> grid_of(std::span<const StageAnswer> answers, std::size_t size) {
  std::vector<double> sorted;
  for (const StageAnswer& answer : answers) {
    if (answer.confidence >= 0) sorted.push_back(answer.confidence);
  }
  std::ranges::sort(sorted);
  std::vector<double> grid{0};
  std::vector<double> all{0};
  const auto step_of = [&](std::size_t at) { return at * size / sorted.size(); };
  std::size_t last_step = 0;
  for (std::size_t at = 1; at < sorted.size(); ++at) {
    if (sorted[at] == sorted[at - 1]) continue;
    if (all.size() <= size) all.push_back(roundest_floor(sorted[at - 1], sorted[at]));
    if (step_of(at) == last_step) continue;
    last_step = step_of(at);
    grid.push_back(roundest_floor(sorted[at - 1], sorted[at]));
  }
  return all.size() <= size ? all : grid;
}

// Every way to ask some of the runs in order; `grids` has one for each run but the last.
std::vector<Candidate> all_candidates(const std::vector<std::vector<double>>& grids) {
  std::vector<Candidate> candidates;
  for (std::size_t run = grids.size() + 1; run-- > 0;) {
    const std::size_t later = candidates.size();
    candidates.push_back({.stages = {{run, 0}}});
    for (std::size_t rest = 0; rest < later; ++rest) {
      for (const double threshold : grids[run]) {
        std::vector<CascadeStage> stages = candidates[rest].stages;
        stages.insert(stages.begin(), {run, threshold});
        candidates.push_back({.stages = std::move(stages)});
      }
    }
  }
  return candidates;
}

std::vector<std::pair<Cell, CellSums>> cells_of(const CascadeTable& table,
                                                const std::vector<std::vector<double>>& grids) {
  std::map<Cell, CellSums> cells;
  for (std::size_t row = 0; row < table.fold_of_row.size(); ++row) {
    Cell cell{.fold = table.fold_of_row[row]};
    for (std::size_t run = 0; run < grids.size(); ++run) {
      const auto above = std::ranges::upper_bound(grids[run], table.answers[run][row].confidence);
      cell.threshold_met.at(run) =
          above == grids[run].begin() ? StageAnswer::never_sure : *(above - 1);
    }
    CellSums& sums = cells[cell];
    for (std::size_t run = 0; run < table.answers.size(); ++run) {
      sums.right.at(run) += table.answers[run][row].right ? 1 : 0;
      sums.cost.at(run) += table.answers[run][row].cost;
    }
  }
  return {cells.begin(), cells.end()};
}

// By rising cost; at equal cost, the one with fewer stages first.
std::vector<Candidate> tallied_candidates(const CascadeTable& table) {
  std::vector<std::vector<double>> grids;
  for (std::size_t run = 0; run + 1 < table.answers.size(); ++run) {
    grids.push_back(grid_of(table.answers[run], grid_size.at(table.answers.size())));
  }
  const auto cells = cells_of(table, grids);
  std::vector<Candidate> candidates = all_candidates(grids);
  for (Candidate& candidate : candidates) {
    for (const auto& [cell, sums] : cells) {
      for (const CascadeStage& stage : candidate.stages) {
        candidate.cost += sums.cost.at(stage.run);
        const bool is_last = &stage == &candidate.stages.back();
        if (!is_last && cell.threshold_met.at(stage.run) < stage.threshold) continue;
        candidate.right += sums.right.at(stage.run);
        candidate.right_in_fold.at(cell.fold) += sums.right.at(stage.run);
        break;
      }
    }
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    return std::pair(candidate.cost, candidate.stages.size());
  });
  return candidates;
}

struct Walk {
  std::size_t stage = 0;  // That answers.
  std::int64_t cost = 0;
  int right = 0;
};

Walk walk(const CascadeTable& table, std::span<const CascadeStage> stages, std::size_t row) {
  for (Walk result;; ++result.stage) {
    const CascadeStage& stage = stages[result.stage];
    const StageAnswer& answer = table.answers[stage.run][row];
    result.cost += answer.cost;
    result.right = answer.right ? 1 : 0;
    if (result.stage + 1 == stages.size() || answer.confidence >= stage.threshold) return result;
  }
}

CascadePoint measured(const CascadeTable& table, const Rule& rule, std::size_t best_alone) {
  std::array<const Candidate*, cascade_folds> chosen{};
  for (std::size_t fold = 0; fold < cascade_folds; ++fold) chosen.at(fold) = rule(fold);
  const Candidate& whole = *rule(no_fold);
  CascadePoint point{.stages = whole.stages, .answered = std::vector<double>(whole.stages.size())};
  Proportion accuracy;
  Proportion held_out_accuracy;
  PairedDifference gain;
  std::int64_t held_out_cost = 0;
  const std::vector<std::uint32_t>& units = table.unit_of_row;
  for (std::size_t start = 0, end = 0; start < units.size(); start = end) {
    std::int64_t right = 0;
    std::int64_t held_out_right = 0;
    std::int64_t right_alone = 0;
    for (; end < units.size() && units[end] == units[start]; ++end) {
      const Walk own = walk(table, whole.stages, end);
      const Walk held_out = walk(table, chosen.at(table.fold_of_row[end])->stages, end);
      ++point.answered[own.stage];
      right += own.right;
      held_out_right += held_out.right;
      held_out_cost += held_out.cost;
      right_alone += table.answers[best_alone][end].right ? 1 : 0;
    }
    accuracy.add_unit(right, end - start);
    held_out_accuracy.add_unit(held_out_right, end - start);
    gain.add_unit(held_out_right - right_alone, end - start);
  }
  for (double& share : point.answered) share /= units.size();
  point.accuracy = accuracy.estimate();
  point.cost = ratio_or_zero(whole.cost, units.size());
  point.held_out_accuracy = held_out_accuracy.estimate();
  point.held_out_cost = ratio_or_zero(held_out_cost, units.size());
  point.held_out_gain = gain.estimate();
  return point;
}

const Candidate* most_accurate(std::span<const Candidate> candidates, std::size_t fold) {
  return &*std::ranges::max_element(
      candidates, {}, [&](const Candidate& candidate) { return candidate.right_without(fold); });
}

// The costs at which accuracy rises, thinned evenly.
std::vector<std::int64_t> budgets_of(std::span<const Candidate> candidates) {
  std::vector<std::int64_t> rises;
  std::int64_t most_right = -1;
  for (const Candidate& candidate : candidates) {
    if (candidate.right <= most_right) continue;
    most_right = candidate.right;
    if (rises.empty() || rises.back() != candidate.cost) rises.push_back(candidate.cost);
  }
  if (rises.size() <= most_budgets) return rises;
  std::vector<std::int64_t> budgets(most_budgets);
  for (std::size_t at = 0; at < most_budgets; ++at) {
    budgets[at] = rises[at * (rises.size() - 1) / (most_budgets - 1)];
  }
  return budgets;
}

}  // namespace

Frontier cascade_frontier(const CascadeTable& table, double tolerance) {
  const std::vector<Candidate> candidates = tallied_candidates(table);
  std::vector<Candidate> singles(table.answers.size());
  for (const Candidate& candidate : candidates) {
    if (candidate.stages.size() == 1) singles[candidate.stages.front().run] = candidate;
  }
  Frontier frontier{.best_alone = most_accurate(singles, no_fold)->stages.front().run};
  const auto measure = [&](const Rule& rule) { return measured(table, rule, frontier.best_alone); };
  for (const Candidate& single : singles) {
    frontier.alone.push_back(measure([&](std::size_t) { return &single; }));
  }
  for (const std::int64_t budget : budgets_of(candidates)) {
    const std::span<const Candidate> affordable(
        candidates.begin(), std::ranges::upper_bound(candidates, budget, {}, &Candidate::cost));
    frontier.points.push_back(
        measure([&](std::size_t fold) { return most_accurate(affordable, fold); }));
  }
  frontier.recommended = measure([&](std::size_t fold) {
    const auto rows = table.fold_of_row.size() - std::ranges::count(table.fold_of_row, fold);
    const double enough = most_accurate(candidates, fold)->right_without(fold) - tolerance * rows;
    const auto cheapest = std::ranges::find_if(
        candidates, [&](const Candidate& each) { return each.right_without(fold) >= enough; });
    const auto dearer = std::ranges::upper_bound(candidates, cheapest->cost, {}, &Candidate::cost);
    return most_accurate({cheapest, dearer}, fold);
  });
  return frontier;
}

}  // namespace assay
