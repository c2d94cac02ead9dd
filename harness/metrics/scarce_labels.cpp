#include "harness/metrics/scarce_labels.h"

#include <algorithm>

namespace assay {
namespace {

constexpr double scarce_under = 5;

// Chao's estimate of the classes that have no unit, less those that are known from answers.
std::size_t likely_unseen(std::span<const double> units) {
  const std::ptrdiff_t once = std::ranges::count(units, 1);
  const std::ptrdiff_t unseen =
      std::min(once * (once - 1) / (2 * (std::ranges::count(units, 2) + 1)), 4 * once);
  return std::max<std::ptrdiff_t>(0, unseen - std::ranges::count(units, 0));
}

}  // namespace

std::vector<ScarceLabels> likely_poolings(std::span<const double> units) {
  if (units.empty() || std::ranges::min(units) >= scarce_under) return {};
  std::vector<double> alike(units.begin(), units.end());
  std::ranges::replace_if(alike, [](double count) { return count < scarce_under; }, 0);
  return {{units, units, likely_unseen(units)}, {units, alike, likely_unseen(units)}};
}

ScarceLabels::ScarceLabels(std::span<const double> units, std::span<const double> expected,
                           std::size_t unseen)
    : unseen_(unseen) {
  constexpr double units_a_band = 15;
  std::vector<LabelId> scarce;
  for (LabelId label = 0; label < units.size(); ++label) {
    if (expected[label] < scarce_under) scarce.push_back(label);
  }
  std::ranges::stable_sort(scarce, {}, [&](LabelId label) { return expected[label]; });
  double held = 0;
  for (const LabelId label : scarce) {
    if (bands_.empty() ||
        (held >= units_a_band && expected[label] > expected[bands_.back().back()])) {
      bands_.emplace_back();
      held = 0;
    }
    bands_.back().push_back(label);
    held += units[label];
  }
}

Margins ScarceLabels::pooled(const Margins& margins) const {
  Margins pooled = margins;
  pooled.class_count += unseen_;
  for (std::vector<double>* counts : {&pooled.gold, &pooled.predicted, &pooled.right}) {
    const auto first_unseen = counts->insert(counts->begin() + margins.class_count, unseen_, 0);
    for (const std::vector<LabelId>& band : bands_) {
      const std::size_t unseen = &band == bands_.data() ? unseen_ : 0;
      double sum = 0;
      for (const LabelId label : band) sum += (*counts)[label];
      const double mean = sum / (band.size() + unseen);
      for (const LabelId label : band) (*counts)[label] = mean;
      std::fill_n(first_unseen, unseen, mean);
    }
  }
  return pooled;
}

}  // namespace assay
