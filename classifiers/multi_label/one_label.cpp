#include "classifiers/multi_label/one_label.h"

#include <algorithm>
#include <set>

#include "support/numerics/dual_logistic.h"

namespace assay {
namespace {

constexpr double constant_of_a_label = 2;
constexpr double fold_tolerance = 0.05;
constexpr double whole_tolerance = 0.01;
constexpr std::size_t first_negatives = 2000;
constexpr int widenings = 2;
constexpr float far_logit = -6;

}  // namespace

OneLabelFit fit_one_label(const VectorView& view, const Numbers& positives, const Numbers& folds,
                          double c, std::uint64_t seed) {
  const std::size_t count = view.cases.size();
  const auto is_positive = [&](std::uint32_t at) {
    return std::ranges::binary_search(positives, at);
  };
  DualLogistic whole(view.columns, constant_of_a_label, seed);
  Numbers learnt;
  Numbers left;
  Random random(seed);
  for (std::uint32_t at = 0; at < count; ++at) {
    const bool is_drawn =
        is_positive(at) || random.below(count) < first_negatives + positives.size();
    (is_drawn ? learnt : left).push_back(at);
    if (is_drawn) whole.add(view.cases[at], is_positive(at));
  }
  OneLabelFit fit{.held_out = std::vector<float>(count)};
  for (int round = 0; round < widenings && !left.empty(); ++round) {
    whole.solve(c, fold_tolerance);
    for (const std::uint32_t at : left)
      fit.held_out[at] = static_cast<float>(whole.logit(view.cases[at]));
    std::ranges::stable_sort(left, {}, [&](std::uint32_t at) { return fit.held_out[at]; });
    for (std::size_t room = first_negatives / 2 + 2 * positives.size();
         room > 0 && !left.empty() && fit.held_out[left.back()] > far_logit; --room) {
      whole.add(view.cases[learnt.emplace_back(left.back())], false);
      left.pop_back();
    }
    std::ranges::sort(left);
  }
  fit.converged = whole.solve(c, whole_tolerance);
  fit.weights = whole.weights();
  fit.intercept = whole.intercept();
  for (const std::uint32_t fold : std::set(folds.begin(), folds.end())) {
    DualLogistic part(view.columns, constant_of_a_label, seed);
    for (const std::uint32_t at : learnt) {
      if (folds[at] != fold) part.add(view.cases[at], is_positive(at));
    }
    part.solve(c, fold_tolerance);
    for (const std::uint32_t at : learnt) {
      if (folds[at] == fold) fit.held_out[at] = static_cast<float>(part.logit(view.cases[at]));
    }
  }
  return fit;
}

}  // namespace assay
