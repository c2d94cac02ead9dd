#include "corpus/partition.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "corpus/strata.h"
#include "support/disjoint_sets.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

using ByLabel = std::vector<std::size_t>;

// A set of cases, as the labels that it brings.
struct Bundle {
  std::size_t set = 0;
  std::size_t size = 0;
  std::pair<std::uint64_t, std::string_view> rank;
  std::map<std::size_t, std::size_t> labels;
};

// Sainte-Laguë's method, after one place for each label. No label gives up its last case.
ByLabel quotas_for(std::size_t places, const ByLabel& totals, const ByLabel& left,
                   std::uint64_t seed) {
  std::vector<std::tuple<bool, double, std::uint64_t, std::size_t>> claims;
  for (std::size_t label = 0; label < totals.size(); ++label) {
    for (std::size_t held = 0; held + 1 < left[label] && held < places; ++held) {
      claims.emplace_back(held > 0,
                          static_cast<double>(2 * held + 1) / static_cast<double>(totals[label]),
                          mix(mix(seed) + label), label);
    }
  }
  std::ranges::sort(claims);
  claims.resize(std::min(places, claims.size()));
  ByLabel quotas(totals.size());
  for (const auto& claim : claims) ++quotas[std::get<3>(claim)];
  return quotas;
}

// Everything starts in training, and each held-out side draws from there in turn.
class Dealer {
 public:
  Dealer(const std::vector<Cases>& sets, std::uint64_t seed)
      : seed_(seed), sides_(sets.size(), Split::train) {
    Cases all;
    for (const Cases& set : sets) all.insert(all.end(), set.begin(), set.end());
    const Strata strata(all);
    std::map<std::string_view, std::size_t> numbers;
    for (const Case* item : all) numbers[strata.rarest_of(item)];
    for (std::size_t next = 0; auto& entry : numbers) entry.second = next++;
    totals_.resize(numbers.size());
    for (const Cases& set : sets) {
      const std::string_view first_id = std::ranges::min(set, {}, &Case::id)->id;
      Bundle bundle{bundles_.size(), set.size(), {stable_hash(first_id, seed), first_id}};
      for (const Case* item : set) {
        ++bundle.labels[numbers[strata.rarest_of(item)]];
        ++totals_[numbers[strata.rarest_of(item)]];
      }
      bundles_.push_back(std::move(bundle));
    }
    std::ranges::sort(bundles_, {}, &Bundle::rank);
    left_ = totals_;
  }

  void deal(Split side, std::size_t size) {
    if (size == 0 || bundles_.size() < 2) return;
    quotas_ = quotas_for(size, totals_, left_, seed_);
    held_.assign(totals_.size(), 0);
    const std::size_t before = bundles_.size();
    take_each(side, [&](const Bundle& bundle) { return fits(bundle); });
    take_each(side, [&](const Bundle& bundle) { return gain(bundle, false) > 0; });
    std::ranges::stable_sort(bundles_, {}, &Bundle::size);
    take_each(side, [&](const Bundle& bundle) { return gain(bundle, true) > 0; });
    if (bundles_.size() == before) take_smallest(side);
    std::ranges::sort(bundles_, {}, &Bundle::rank);
  }

  const std::vector<Split>& sides() const { return sides_; }

 private:
  bool fits(const Bundle& bundle) const {
    return std::ranges::all_of(bundle.labels, [&](const auto& entry) {
      return held_[entry.first] + entry.second <= quotas_[entry.first];
    });
  }

  bool spares_training(const Bundle& bundle) const {
    return std::ranges::all_of(
        bundle.labels, [&](const auto& entry) { return left_[entry.first] > entry.second; });
  }

  // How many cases nearer to its quotas the side would come. For `coverage`, lacking a label is as
  // bad as being off by half of its cases.
  double gain(const Bundle& bundle, bool coverage) const {
    double sum = 0;
    for (const auto& [label, brought] : bundle.labels) {
      const double gap = static_cast<double>(quotas_[label]) - static_cast<double>(held_[label]);
      const bool lacking = coverage && held_[label] == 0 && quotas_[label] > 0;
      sum += lacking ? std::max(gap, static_cast<double>(totals_[label]) / 2) : std::abs(gap);
      sum -= std::abs(gap - static_cast<double>(brought));
    }
    return sum;
  }

  void take(const Bundle& bundle, Split side) {
    sides_[bundle.set] = side;
    for (const auto& [label, brought] : bundle.labels) {
      held_[label] += brought;
      left_[label] -= brought;
    }
  }

  template <typename Wanted>
  void take_each(Split side, const Wanted& wanted) {
    for (const Bundle& bundle : bundles_) {
      if (spares_training(bundle) && wanted(bundle)) take(bundle, side);
    }
    std::erase_if(bundles_, [&](const Bundle& bundle) { return sides_[bundle.set] == side; });
  }

  // A side that was asked for gets something, even at the cost of a label's training cases.
  void take_smallest(Split side) {
    auto chosen =
        std::ranges::find_if(bundles_, [&](const Bundle& one) { return spares_training(one); });
    if (chosen == bundles_.end()) chosen = bundles_.begin();
    take(*chosen, side);
    bundles_.erase(chosen);
  }

  std::uint64_t seed_;
  std::vector<Split> sides_;
  std::vector<Bundle> bundles_;  // Those still in training.
  ByLabel totals_;
  ByLabel left_;
  ByLabel quotas_;
  ByLabel held_;
};

double newest_time(const Cases& set) {
  return std::ranges::max(set, {}, &Case::time)->time.value_or(0);
}

}  // namespace

std::string name_of_split(Split split) {
  constexpr std::array names{"none", "train", "validation", "test"};
  return names.at(static_cast<std::size_t>(split));
}

std::vector<Cases> bonded_sets(const Cases& cases, const Bond& bond,
                               std::span<const std::size_t> alike) {
  DisjointSets joined(cases.size());
  std::array<std::unordered_map<std::string, std::size_t>, 3> first_seen;
  const auto join_on = [&](std::size_t kind, std::string key, std::size_t at) {
    if (!key.empty())
      joined.join(first_seen.at(kind).emplace(std::move(key), at).first->second, at);
  };
  for (std::size_t at = 0; at < cases.size(); ++at) {
    join_on(0, cases[at]->group, at);
    join_on(1, fold_case(squeeze_space(cases[at]->text)), at);
    if (!alike.empty()) joined.join(alike[at], at);
    if (bond) join_on(2, bond(*cases[at]), at);
  }
  std::vector<Cases> sets(cases.size());
  for (std::size_t at = 0; at < cases.size(); ++at) sets[joined.first_of(at)].push_back(cases[at]);
  std::erase_if(sets, [](const Cases& set) { return set.empty(); });
  return sets;
}

std::vector<Split> stratified_sides(const std::vector<Cases>& sets, HeldOutSizes sizes,
                                    std::uint64_t seed) {
  Dealer dealer(sets, seed);
  dealer.deal(Split::test, sizes.test);
  dealer.deal(Split::validation, sizes.validation);
  return dealer.sides();
}

std::vector<Split> sides_by_time(const std::vector<Cases>& sets, HeldOutSizes sizes) {
  struct Moment {
    std::size_t cases = 0;
    Split side = Split::train;
  };
  std::map<double, Moment, std::greater<>> moments;
  for (const Cases& set : sets) moments[newest_time(set)].cases += set.size();
  auto next = moments.begin();
  for (const auto& [side, size] :
       {std::pair(Split::test, sizes.test), std::pair(Split::validation, sizes.validation)}) {
    // The oldest moment always stays in training.
    for (std::size_t held = 0;
         held < size && next != moments.end() && std::next(next) != moments.end(); ++next) {
      if (held > 0 && next->second.cases > 2 * (size - held)) break;
      held += next->second.cases;
      next->second.side = side;
    }
  }
  std::vector<Split> sides;
  sides.reserve(sets.size());
  for (const Cases& set : sets) sides.push_back(moments[newest_time(set)].side);
  return sides;
}

Cases capped_per_label(const Cases& cases, std::size_t most, std::uint64_t seed) {
  std::map<std::string_view, Cases> by_label;
  const Strata strata(cases);
  for (const Case* item : cases) by_label[strata.rarest_of(item)].push_back(item);
  Cases kept;
  for (const auto& entry : by_label) {
    const Cases sample = stratified_sample(entry.second, most, seed);
    kept.insert(kept.end(), sample.begin(), sample.end());
  }
  return kept;
}

}  // namespace assay
