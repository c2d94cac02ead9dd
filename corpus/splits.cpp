#include "corpus/splits.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "corpus/label_sets.h"
#include "corpus/strata.h"
#include "support/disjoint_sets.h"
#include "support/hash.h"
#include "support/random.h"

namespace assay {
namespace {

using LabelCounts = std::map<std::string_view, std::size_t>;

// Hands out places one at a time to the label furthest below its share (Sainte-Laguë's method),
// after one for each label. With a seed, each label's share is instead rounded at a random point.
LabelCounts apportion(const LabelCounts& counts, std::size_t places,
                      std::optional<std::uint64_t> seed) {
  std::vector<std::tuple<bool, double, std::string_view>> claims;
  for (const auto& [label, count] : counts) {
    const double start = seed ? Random(*seed, stable_hash(label)).uniform() : 0.5;
    for (std::size_t held = 0; held < std::min(count, places); ++held) {
      claims.emplace_back(seed || held > 0,
                          (static_cast<double>(held) + start) / static_cast<double>(count), label);
    }
  }
  std::ranges::sort(claims);
  LabelCounts quotas;
  for (std::size_t place = 0; place < places; ++place) ++quotas[std::get<2>(claims[place])];
  return quotas;
}

Cases sample_by_quotas(const Cases& cases, std::size_t size, std::uint64_t seed,
                       bool rounds_by_lot) {
  if (size >= cases.size()) return cases;
  const Strata strata(cases);
  LabelCounts counts;
  for (const Case* item : cases) ++counts[strata.rarest_of(item)];
  LabelCounts quotas = apportion(counts, size, rounds_by_lot ? std::optional(seed) : std::nullopt);
  std::vector<std::tuple<std::uint64_t, std::string_view, const Case*>> by_chance;
  by_chance.reserve(cases.size());
  for (const Case* item : cases)
    by_chance.emplace_back(stable_hash(item->id, mix(seed)), item->id, item);
  std::ranges::sort(by_chance);
  Cases sample;
  for (const auto& [key, id, item] : by_chance) {
    if (std::size_t& left = quotas[strata.rarest_of(item)]; left > 0) {
      --left;
      sample.push_back(item);
    }
  }
  return sample;
}

}  // namespace

Cases shuffled(Cases cases, std::uint64_t seed) {
  // By text first, so that the same cases under other ids fall the same way.
  std::vector<std::pair<std::uint64_t, const Case*>> keyed;
  keyed.reserve(cases.size());
  for (const Case* item : cases) keyed.emplace_back(stable_hash(item->text, seed), item);
  std::ranges::sort(keyed, [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::pair(stable_hash(a.second->id, seed), std::string_view(a.second->id)) <
           std::pair(stable_hash(b.second->id, seed), std::string_view(b.second->id));
  });
  std::ranges::transform(keyed, cases.begin(), [](const auto& entry) { return entry.second; });
  return cases;
}

Cases stratified_sample(const Cases& cases, std::size_t size, std::uint64_t seed) {
  return sample_by_quotas(cases, size, seed, false);
}

Cases proportional_sample(const Cases& cases, std::size_t size, std::uint64_t seed) {
  return sample_by_quotas(cases, size, seed, true);
}

Cases few_of_each_label(const Cases& cases, std::size_t most, std::uint64_t seed) {
  const Strata strata(cases);
  std::vector<std::size_t> met(strata.sizes().size());
  Cases sample;
  for (const Case* item : shuffled(cases, seed)) {
    bool is_early = false;
    for (const std::uint32_t stratum : strata.all_of(item)) is_early |= met[stratum]++ < most;
    if (is_early) sample.push_back(item);
  }
  return sample;
}

std::vector<Cases> inseparable_sets(const Cases& cases, const OriginalOf& original_of) {
  DisjointSets joined(cases.size());
  std::unordered_map<std::string_view, std::size_t> groups;
  std::unordered_map<const Case*, std::size_t> originals;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    if (!cases[at]->group.empty())
      joined.join(groups.emplace(cases[at]->group, at).first->second, at);
    joined.join(originals.emplace(original_of(cases[at]), at).first->second, at);
  }
  std::vector<Cases> sets(cases.size());
  for (std::size_t at = 0; at < cases.size(); ++at) sets[joined.first_of(at)].push_back(cases[at]);
  std::erase_if(sets, [](const Cases& set) { return set.empty(); });
  return sets;
}

std::vector<Cases> stratified_folds(const Cases& cases, std::size_t count, std::uint64_t seed,
                                    const OriginalOf& original_of) {
  std::vector<Cases> sets = inseparable_sets(shuffled(cases, seed), original_of);
  const Strata strata(cases);
  // Of a case's several labels, the rare ones have the first say, as in iterative stratification.
  const bool has_sets = !cases.empty() && is_label_set(cases.front()->label);
  if (has_sets)
    std::ranges::stable_sort(sets, {}, [&](const Cases& set) {
      return strata.sizes()[strata.all_of(set.front()).front()];
    });
  std::ranges::stable_sort(sets, std::greater{}, &Cases::size);
  std::vector<Cases> folds(std::min(count, sets.size()));
  std::vector<std::vector<double>> held(folds.size(), std::vector<double>(strata.sizes().size()));
  for (const Cases& set : sets) {
    std::map<std::uint32_t, double> brought;
    for (const Case* item : set) {
      for (const std::uint32_t stratum : strata.all_of(item)) ++brought[stratum];
    }
    const auto crowding = [&](std::size_t fold) {
      double same_label = 0;
      for (const auto& [label, number] : brought)
        same_label += number * held[fold][label] /
                      (has_sets ? static_cast<double>(strata.sizes()[label]) : 1);
      return std::pair(same_label, folds[fold].size());
    };
    std::size_t best = 0;
    for (std::size_t fold = 1; fold < folds.size(); ++fold) {
      if (crowding(fold) < crowding(best)) best = fold;
    }
    folds[best].insert(folds[best].end(), set.begin(), set.end());
    for (const auto& [label, number] : brought) held[best][label] += number;
  }
  return folds;
}

bool in_shard(const Case& item, Shard shard) {
  return stable_hash(item.id) % shard.count == shard.index - 1;
}

}  // namespace assay
