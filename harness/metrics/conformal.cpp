#include "harness/metrics/conformal.h"

#include <algorithm>
#include <cmath>

#include "harness/metrics/shares.h"

namespace assay {

double ConformalSets::mean_size() const {
  double labels = 0;
  for (std::size_t size = 0; size < sizes.size(); ++size) labels += size * sizes[size];
  return ratio_or_zero(labels, held_out_rows);
}

ConformalSets conformal_sets(const Outcomes& outcomes, std::span<const std::uint8_t> half_of_row,
                             double target) {
  const auto chance_at = [&](std::size_t at) {
    return std::fmax(outcomes.rows[at].gold_probability, 0);
  };
  std::vector<double> chances;
  std::vector<bool> chooses(outcomes.unit_count);
  for (std::size_t at = 0; at < outcomes.rows.size(); ++at) {
    if (half_of_row[at] != 0) continue;
    chances.push_back(chance_at(at));
    chooses[outcomes.rows[at].unit] = true;
  }
  std::ranges::sort(chances, std::greater());
  // A new unit is one more among these, so the quantile is raised by its share.
  const double units = std::ranges::count(chooses, true);
  const double kept = std::ceil(target * (units + 1) / units * chances.size() - 1e-9);
  ConformalSets sets{
      .target = target,
      .threshold = kept <= chances.size() ? chances[static_cast<std::size_t>(kept) - 1] : 0,
      .choosing_rows = chances.size(),
      .held_out_rows = outcomes.rows.size() - chances.size()};
  const auto trial_of = [&](std::size_t at) {
    return half_of_row[at] == 0 ? std::nullopt
                                : std::optional(Trial{0, chance_at(at) >= sets.threshold});
  };
  sets.coverage = shares(outcomes, 1, trial_of).front().estimate();
  return sets;
}

}  // namespace assay
