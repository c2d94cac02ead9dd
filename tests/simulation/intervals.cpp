#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "corpus/splits.h"
#include "harness/compare/comparison.h"
#include "harness/metrics/curves.h"
#include "harness/metrics/figures.h"
#include "support/parallel.h"
#include "support/text/text.h"
#include "tests/simulation/tally.h"
#include "tests/simulation/world.h"

namespace assay::simulation {
namespace {

constexpr double promised = 92;
constexpr std::array models{MadeUpModel{}, MadeUpModel{.error_scale = 1.3, .overconfident = true}};
constexpr std::array designs{Design{"independent"}, Design{"groups of 5", 5},
                             Design{"uneven groups", 5, 1, true}, Design{"3 repeats", 1, 3}};

// A tally's name is its column, a colon and the figure.
constexpr std::array columns{"Accuracy",   "Macro F1",   "Other counts", "A label's",
                             "Confidence", "ROC and PR", "Differences",  "Samples"};

struct Truth {
  Figures figures;
  std::optional<Curves> curves;
  std::map<std::string, ClassFigures> classes;
};

Truth truth_of(const LoadedRun& run) {
  Truth truth{compute_figures(run.outcomes)};
  if (run.outcomes.class_count == 2) truth.curves = curves_of(run.outcomes, 1);
  for (const ClassFigures& each : truth.figures.classes) truth.classes[each.label] = each;
  return truth;
}

void cover_figures(const LoadedRun& run, const Truth& truth, Tally& tally) {
  const Figures figures = compute_figures(run.outcomes);
  for (const Figure& figure : figure_table()) {
    const std::optional<Estimate> found = figures.values[figure.name];
    if (!found || figure.of_rows) continue;
    const char* column = figure.interval             ? "Confidence"
                         : figure.name == "accuracy" ? "Accuracy"
                         : figure.name == "macro_f1" ? "Macro F1"
                                                     : "Other counts";
    // Even a million calibrated answers have some ECE.
    const bool is_zero = figure.name == "ece" &&
                         truth.figures.calibration.verdict == Calibration::Verdict::no_evidence;
    tally.cover(fmt::format("{}:{}", column, figure.name), *found,
                is_zero ? 0 : truth.figures.values[figure.name]->value);
  }
  tally.cover("Confidence:gap", figures.calibration.overconfidence,
              truth.figures.calibration.overconfidence.value);
  for (const CalibrationBin& bin : figures.calibration.bins) {
    const auto whole =
        std::ranges::find(truth.figures.calibration.bins, bin.low, &CalibrationBin::low);
    if (whole != truth.figures.calibration.bins.end())
      tally.cover("Confidence:bin", bin.accuracy, whole->accuracy.value);
  }
  for (const ClassFigures& each : figures.classes) {
    const ClassFigures& whole = truth.classes.at(each.label);
    tally.cover("A label's:precision", each.precision, whole.precision.value);
    tally.cover("A label's:recall", each.recall, whole.recall.value);
    tally.cover("A label's:f1", each.f1, whole.f1.value);
  }
  if (const auto curves = truth.curves ? curves_of(run.outcomes, 1) : std::nullopt) {
    tally.cover("ROC and PR:roc_auc", curves->roc_auc, truth.curves->roc_auc.value);
    tally.cover("ROC and PR:average_precision", curves->average_precision,
                truth.curves->average_precision.value);
  }
}

void cover_differences(const Comparison& pair, const Truth& a, const Truth& b, Tally& tally) {
  for (const Figure& figure : figure_table()) {
    const std::optional<Estimate> found = pair.figures[figure.name];
    if (!found || !figure.is_of_counts()) continue;
    tally.cover(fmt::format("Differences:{}", figure.name), *found,
                b.figures.values[figure.name]->value - a.figures.values[figure.name]->value);
  }
  for (const PartDifference& part : pair.classes) {
    const auto& [before, after] = std::tie(a.classes.at(part.value), b.classes.at(part.value));
    tally.cover("Differences:recall", part.accuracy, after.recall.value - before.recall.value);
    tally.cover("Differences:f1", *part.f1, after.f1.value - before.f1.value);
  }
}

// What --limit draws from a corpus, against that corpus's own figures.
void cover_samples(const World& world, std::size_t size, std::size_t trials, Tally& tally) {
  Random random(size);
  const LoadedRun whole =
      world.run_on(world.draw_units(10 * size, random), designs[0], models[0], random);
  const Figures truth = compute_figures(whole.outcomes);
  std::vector<Case> cases;
  SampledLabels sampled_from;
  for (const Outcome& row : whole.outcomes.rows) {
    cases.push_back({.id = std::to_string(row.item), .label = whole.outcomes.labels[row.gold]});
    ++sampled_from[cases.back().label];
  }
  Cases all;
  for (const Case& item : cases) all.push_back(&item);
  parallel_for(trials, 0, [&](std::size_t trial) {
    Outcomes sample{whole.outcomes.labels, whole.outcomes.class_count, size, size};
    for (const Case* item : proportional_sample(all, size, trial)) {
      Outcome& row = sample.rows.emplace_back(whole.outcomes.rows[item - cases.data()]);
      row.item = row.unit = sample.rows.size() - 1;
    }
    const Figures figures = compute_figures(sample, {}, sampled_from);
    for (const Figure& figure : figure_table()) {
      if (!figure.is_of_counts() || !figures.values[figure.name]) continue;
      tally.cover(fmt::format("Samples:{}", figure.name), *figures.values[figure.name],
                  truth.values[figure.name]->value);
    }
  });
}

// The lowest coverage in each column, over its figures and the designs.
std::map<std::string, double> lowest_coverage(const World& world, std::size_t cases,
                                              std::span<const Truth> truths, std::size_t trials) {
  std::map<std::string, double> lowest;
  for (const Design& design : designs) {
    Tally tally;
    parallel_for(trials, 0, [&](std::size_t trial) {
      Random random(cases + design.group_size + 10 * design.repeats, trial);
      const std::vector<Unit> units = world.draw_units(cases / design.group_size, random);
      const std::array runs{world.run_on(units, design, models[0], random),
                            world.run_on(units, design, models[1], random)};
      cover_figures(runs.at(trial % 2), truths[trial % 2], tally);
      cover_differences(compare(pair_runs(runs[0], runs[1]), runs[0], runs[1], {}), truths[0],
                        truths[1], tally);
    });
    if (&design == designs.data()) cover_samples(world, cases, trials, tally);
    for (const auto& [name, coverage] : tally.percentages()) {
      if (coverage < promised)
        fmt::print(stderr, "{}, {} cases, {}, {}: {:.1f}\n", world.name(), cases, design.name, name,
                   coverage);
      double& least = lowest.try_emplace(name.substr(0, name.find(':')), coverage).first->second;
      least = std::min(least, coverage);
    }
  }
  return lowest;
}

}  // namespace

bool simulate_intervals(std::size_t trials, double luck) {
  fmt::print("| Labels | Cases | {} |\n|---|--:|",
             join(std::vector<std::string>(columns.begin(), columns.end()), " | "));
  for (std::size_t column = 0; column < columns.size(); ++column) fmt::print("--:|");
  bool kept = true;
  for (const World& world :
       {World("2, even", 2, 0), World("2, one of 6%", 2, 4), World("7, uneven", 7, 1),
        World("77, even", 77, 0), World("150, long tail", 150, 1)}) {
    Random random(world.labels());
    const std::vector<Unit> population = world.draw_units(1'000'000, random);
    const std::array truths{truth_of(world.run_on(population, designs[0], models[0], random)),
                            truth_of(world.run_on(population, designs[0], models[1], random))};
    for (const std::size_t cases : {40, 400, 4000}) {
      const std::map<std::string, double> lowest = lowest_coverage(world, cases, truths, trials);
      fmt::print("\n| {} | {} |", world.name(), with_commas(cases));
      for (const char* column : columns) {
        fmt::print(" {} |",
                   lowest.contains(column) ? fmt::format("{:.1f}", lowest.at(column)) : "");
        kept = kept && (!lowest.contains(column) || lowest.at(column) >= promised - luck);
      }
    }
  }
  fmt::print("\n");
  return kept;
}

}  // namespace assay::simulation
