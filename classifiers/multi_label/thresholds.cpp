#include "classifiers/multi_label/thresholds.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace assay {

// For calibrated chances the best threshold is half of the best F1 (Lipton and others, 2014). The
// best cut of the cases themselves is mostly noise, so it has a say only as they become many.
double choose_threshold(std::vector<HeldOutChance> trials) {
  constexpr double cases_to_trust_outcomes = 10;
  constexpr double cases_to_trust_the_cut = 100;
  constexpr double lowest = 0.05;
  constexpr double highest = 0.7;
  std::ranges::sort(trials, std::greater(), &HeldOutChance::chance);
  const double present =
      static_cast<double>(std::ranges::count(trials, true, &HeldOutChance::is_present));
  const auto truth = [&](const HeldOutChance& trial) {
    return trial.weight * std::lerp(trial.chance, trial.is_present ? 1.0 : 0.0,
                                    present / (present + cases_to_trust_outcomes));
  };
  double all = 0;
  for (const HeldOutChance& trial : trials) all += truth(trial);
  double found = 0;
  double given = 0;
  double best_f1 = 0;
  double best_cut = 0.5;
  for (std::size_t at = 0; at + 1 < trials.size(); ++at) {
    found += truth(trials[at]);
    given += trials[at].weight;
    if (2 * found / (given + all) <= best_f1) continue;
    best_f1 = 2 * found / (given + all);
    best_cut = (trials[at].chance + trials[at + 1].chance) / 2;
  }
  return std::clamp(std::lerp(best_f1 / 2, best_cut, present / (present + cases_to_trust_the_cut)),
                    lowest, highest);
}

}  // namespace assay
