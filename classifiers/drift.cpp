#include "classifiers/drift.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/random.h"

namespace assay {
namespace {

using Rounds = std::vector<std::vector<BareAnswer>>;  // The stored answers, then each asking's.

constexpr double drift_alpha = 0.01;
constexpr std::size_t permutations = 2000;
constexpr std::size_t askings_with_noise = 3;
constexpr std::size_t askings_without_noise = 6;

double distance(const BareAnswer& a, const BareAnswer& b) {
  return a.label != b.label ? 1 : std::abs(a.confidence - b.confidence);
}

bool same_labels(std::span<const BareAnswer> a, std::span<const BareAnswer> b) {
  return std::ranges::equal(a, b, {}, &BareAnswer::label, &BareAnswer::label);
}

// If nothing changed, any of a case's answers could as well have been the stored one.
double permutation_p_value(const Rounds& rounds) {
  std::vector<std::vector<double>> oddness(rounds.front().size(),
                                           std::vector<double>(rounds.size()));
  double observed = 0;
  for (std::size_t item = 0; item < oddness.size(); ++item) {
    for (std::size_t one = 0; one < rounds.size(); ++one) {
      for (const auto& other : rounds)
        oddness[item][one] += distance(rounds[one][item], other[item]);
    }
    observed += oddness[item].front();
  }
  Random random(0);
  std::size_t as_odd = 1;
  for (std::size_t draw = 0; draw < permutations; ++draw) {
    double drawn = 0;
    for (const std::vector<double>& item : oddness) drawn += item[random.below(item.size())];
    if (drawn >= observed * (1 - 1e-12)) ++as_odd;
  }
  return static_cast<double>(as_odd) / (permutations + 1);
}

}  // namespace

std::vector<std::size_t> drift_sample(std::size_t count, std::uint64_t seed) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  Random(seed).shuffle(places);
  places.resize(std::min(count, std::clamp<std::size_t>(count / 5, 8, 32)));
  std::ranges::sort(places);
  return places;
}

bool has_drifted(std::span<const BareAnswer> stored, double tolerance,
                 const std::function<std::vector<BareAnswer>()>& ask_again) {
  Rounds rounds{{stored.begin(), stored.end()}, ask_again()};
  const double moved = std::inner_product(stored.begin(), stored.end(), rounds[1].begin(), 0.0,
                                          std::plus(), distance);
  const bool labels_agree = same_labels(stored, rounds[1]);
  if (labels_agree && moved <= tolerance * static_cast<double>(stored.size())) return false;
  bool steady = true;
  for (std::size_t askings = 2;; ++askings) {
    rounds.push_back(ask_again());
    if (permutation_p_value(rounds) <= drift_alpha) return true;
    steady = steady && same_labels(rounds[1], rounds.back());
    if (askings >= askings_with_noise && (labels_agree || !steady)) return false;
    // What never varies cannot have given another label by chance, were it in one case only.
    if (askings == askings_without_noise) return true;
  }
}

Error cache_unchecked(const Error& cause) {
  std::vector<std::string> hints = cause.hints();
  hints.emplace_back(
      "the cached replies are over an hour old, so a few are asked again to see that the model "
      "has not changed; --trust-cache uses them unchecked");
  return Error(cause.what(), std::move(hints));
}

}  // namespace assay
