#include "classifiers/training_set.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "support/random.h"

namespace assay {
namespace {

constexpr std::uint32_t most_folds = 5;

// Ample for a dozen weights. Folds are held out until there are about this many cases.
constexpr std::size_t enough_cases = 4000;

Numbers deal_folds(const TrainingSet& training, std::uint32_t count, Random& random) {
  Numbers groups(training.members.size());
  std::iota(groups.begin(), groups.end(), 0);
  random.shuffle(groups);
  std::ranges::stable_sort(groups, {}, [&](std::uint32_t group) {
    return training.labels[training.members[group].front()];
  });
  Numbers folds(training.size());
  for (std::uint32_t turn = 0; turn < groups.size(); ++turn) {
    for (const std::uint32_t member : training.members[groups[turn]]) {
      folds[member] = turn % count;
    }
  }
  return folds;
}

// By label. A case whose label is in one fold only could not be got right once held out.
std::vector<bool> spans_folds(const TrainingSet& training, const Numbers& folds) {
  Numbers some_fold(training.label_names.size());
  for (std::size_t at = 0; at < folds.size(); ++at) some_fold[training.labels[at]] = folds[at];
  std::vector<bool> spans(some_fold.size());
  for (std::size_t at = 0; at < folds.size(); ++at) {
    if (folds[at] != some_fold[training.labels[at]]) spans[training.labels[at]] = true;
  }
  return spans;
}

}  // namespace

TrainingSet number_examples(std::span<const Example> examples) {
  std::map<std::string_view, std::uint32_t> sizes;
  for (const Example& example : examples) ++sizes[example.label];
  std::vector<std::pair<std::string_view, std::uint32_t>> ranked(sizes.begin(), sizes.end());
  std::ranges::stable_sort(ranked,
                           [](const auto& a, const auto& b) { return a.second > b.second; });

  TrainingSet training;
  std::unordered_map<std::string_view, std::uint32_t> label_numbers;
  for (const auto& [name, size] : ranked) {
    label_numbers.emplace(name, training.label_names.size());
    training.label_names.emplace_back(name);
    training.label_sizes.push_back(size);
  }
  std::unordered_map<std::string_view, std::uint32_t> group_numbers;
  for (const Example& example : examples) {
    auto group = static_cast<std::uint32_t>(training.members.size());
    if (!example.group.empty()) group = group_numbers.emplace(example.group, group).first->second;
    if (group == training.members.size()) training.members.emplace_back();
    training.members[group].push_back(static_cast<std::uint32_t>(training.size()));
    training.ids.emplace_back(example.query.id);
    training.labels.push_back(label_numbers.at(example.label));
    training.groups.push_back(group);
  }
  return training;
}

double balancing_weight(const TrainingSet& training, std::uint32_t label) {
  return static_cast<double>(training.size()) /
         static_cast<double>(training.label_names.size() * training.label_sizes[label]);
}

HoldOut plan_hold_out(const TrainingSet& training, std::uint64_t seed) {
  Random random(seed);
  // Each fold should take about as many cases from every label.
  const std::uint32_t usual_size = training.label_sizes[training.label_sizes.size() / 2];
  const std::uint32_t folds = usual_size == 1 ? most_folds : std::min(usual_size, most_folds);
  HoldOut plan{.folds = deal_folds(training, folds, random)};
  const std::vector<bool> learnable = spans_folds(training, plan.folds);
  // A giant group would otherwise fill the hold-out by itself.
  Numbers taken(training.members.size());
  Numbers order(training.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t at) { return plan.folds[at]; });
  for (const std::uint32_t at : order) {
    if (plan.cases.size() == enough_cases) break;
    if (learnable[training.labels[at]] && ++taken[training.groups[at]] <= enough_cases / 10) {
      plan.cases.push_back(at);
    }
  }
  std::ranges::sort(plan.cases);
  return plan;
}

Numbers folds_of_sets(const TrainingSet& training, std::uint64_t seed) {
  Random random(seed);
  return deal_folds(training, most_folds, random);
}

std::vector<Numbers> held_by_fold(const HoldOut& hold_out) {
  std::vector<Numbers> held(most_folds);
  for (std::uint32_t at = 0; at < hold_out.cases.size(); ++at) {
    held[hold_out.folds[hold_out.cases[at]]].push_back(at);
  }
  std::erase(held, Numbers());
  return held;
}

}  // namespace assay
