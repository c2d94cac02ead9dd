#include "harness/metrics/table_sampler.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace assay {

bool TableSampler::suits(std::span<const std::int64_t> cell_counts) {
  return cell_counts.size() > 500 && std::reduce(cell_counts.begin(), cell_counts.end()) >= 20'000;
}

TableSampler::TableSampler(std::span<const std::int64_t> cell_counts)
    : cases_(std::reduce(cell_counts.begin(), cell_counts.end())) {
  // With this margin about one draw in twenty has too many cases, and is made again.
  const double scale = 1 - 1.65 / std::sqrt(cases_ + 3);
  std::map<std::int64_t, Lookup> by_count;
  for (const std::int64_t count : cell_counts) {
    if (!by_count.contains(count)) by_count[count] = add_poisson(scale * count);
    count_of_cell_.push_back(by_count[count]);
  }
  cell_of_case_ = add_lookup({cell_counts.begin(), cell_counts.end()}, 0);
}

// Outward from the mode by the ratio of neighbouring chances, which rounds alike on every machine.
TableSampler::Lookup TableSampler::add_poisson(double mean) {
  constexpr double negligible = 1e-12;
  auto least = static_cast<std::int64_t>(mean);
  std::vector<double> weights{1};
  for (; least > 0 && weights.back() > negligible; --least) {
    weights.push_back(weights.back() * least / mean);
  }
  std::ranges::reverse(weights);
  while (weights.back() > negligible) {
    weights.push_back(weights.back() * mean / (least + std::ssize(weights)));
  }
  return add_lookup(std::move(weights), least);
}

TableSampler::Lookup TableSampler::add_lookup(std::vector<double> weights, std::int64_t least) {
  const Lookup lookup{static_cast<std::uint32_t>(slots_.size()),
                      static_cast<std::uint32_t>(weights.size()), least};
  const double even = std::accumulate(weights.begin(), weights.end(), 0.0) / lookup.size;
  std::vector<std::uint32_t> light;
  std::vector<std::uint32_t> heavy;
  for (std::uint32_t at = 0; at < lookup.size; ++at) {
    weights[at] /= even;
    (weights[at] < 1 ? light : heavy).push_back(at);
    slots_.push_back({.alias = at});
  }
  while (!light.empty() && !heavy.empty()) {
    const std::uint32_t own = light.back();
    const std::uint32_t alias = heavy.back();
    light.pop_back();
    slots_[lookup.start + own] = {static_cast<std::uint32_t>(weights[own] * 0x1p32), alias};
    weights[alias] -= 1 - weights[own];
    if (weights[alias] >= 1) continue;
    heavy.pop_back();
    light.push_back(alias);
  }
  return lookup;
}

inline std::int64_t TableSampler::pick(const Lookup& lookup, std::uint64_t bits) const {
  const auto own = static_cast<std::uint32_t>((bits >> 32) * lookup.size >> 32);
  const Slot slot = slots_[lookup.start + own];
  // By a mask, since a branch would be mispredicted half of the time.
  const std::uint32_t stays =
      -static_cast<std::uint32_t>(static_cast<std::uint32_t>(bits) < slot.own_under);
  return lookup.least + ((own & stays) | (slot.alias & ~stays));
}

std::vector<std::int64_t> TableSampler::draw(Random& random) const {
  std::vector<std::int64_t> counts(count_of_cell_.size());
  Random bits(random());  // A copy that the compiler can keep in a register.
  std::int64_t missing = -1;
  while (missing < 0) {
    missing = cases_;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      counts[cell] = pick(count_of_cell_[cell], bits());
      missing -= counts[cell];
    }
  }
  for (; missing > 0; --missing) ++counts[pick(cell_of_case_, bits())];
  return counts;
}

}  // namespace assay
