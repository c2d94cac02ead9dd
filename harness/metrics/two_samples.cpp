#include "harness/metrics/two_samples.h"

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "harness/metrics/estimate.h"

namespace assay {
namespace {

double log_choose(double n, double k) {
  return boost::math::lgamma(n + 1) - boost::math::lgamma(k + 1) - boost::math::lgamma(n - k + 1);
}

// Categories that are too rare for it count as one.
double chi_square_p(const CategoryCounts& a, const CategoryCounts& b) {
  constexpr double least_expected = 5;
  const double share = ratio_or_zero(a.total, a.total + b.total);
  const auto is_common = [&](double both) {
    return both * std::min(share, 1 - share) >= least_expected;
  };
  std::vector<std::pair<double, double>> cells{{0, 0}};
  for (std::size_t at = 0; at < a.counts.size(); ++at) {
    const double both = a.counts[at] + b.counts[at];
    auto& cell = is_common(both) ? cells.emplace_back() : cells.front();
    cell = {cell.first + a.counts[at], cell.second + both};
  }
  if (!is_common(cells.front().second)) cells.erase(cells.begin());
  if (cells.size() < 2) return 1;
  double sum = 0;
  for (const auto& [in_a, both] : cells)
    sum += std::pow(in_a - share * both, 2) / (both * share * (1 - share));
  return boost::math::gamma_q((static_cast<double>(cells.size()) - 1) / 2, sum / 2);
}

}  // namespace

double log_fisher_p(std::size_t both, std::size_t marked, std::size_t hits, std::size_t all) {
  if (both * all <= marked * hits) return 0;
  const double misses = all - hits;
  double term = 1;
  double sum = 1;
  for (std::size_t more = both; more < std::min(marked, hits) && term > 1e-14 * sum; ++more) {
    term *= static_cast<double>(hits - more) * (marked - more) /
            ((more + 1.0) * (misses - marked + more + 1));
    sum += term;
  }
  return log_choose(hits, both) + log_choose(misses, marked - both) - log_choose(all, marked) +
         std::log(sum);
}

Shift shift_of_categories(const CategoryCounts& a, const CategoryCounts& b, bool are_exclusive) {
  const std::size_t all = a.total + b.total;
  double least_log_p = 0;
  double tests = 0;
  double size = 0;
  for (std::size_t at = 0; at < a.counts.size(); ++at) {
    const std::size_t both = a.counts[at] + b.counts[at];
    tests += both > 0 ? 2 : 0;
    least_log_p = std::min({least_log_p, log_fisher_p(a.counts[at], both, a.total, all),
                            log_fisher_p(b.counts[at], both, b.total, all)});
    const double share = ratio_or_zero(both, all);
    const double noise = share * (1 - share) * (1.0 / a.total + 1.0 / b.total);
    const double change =
        ratio_or_zero(a.counts[at], a.total) - ratio_or_zero(b.counts[at], b.total);
    const double real = std::sqrt(std::max(0.0, change * change - noise));
    size = are_exclusive ? size + real / 2 : std::max(size, real);
  }
  const double p = std::max(tests, 1.0) * std::exp(least_log_p);
  return {size, std::min(1.0, are_exclusive ? 2 * std::min(p, chi_square_p(a, b)) : p)};
}

Shift shift_of_values(std::vector<float> a, std::vector<float> b) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  double gap = 0;
  for (std::size_t in_a = 0, in_b = 0; in_a < a.size() && in_b < b.size();) {
    const float value = std::min(a[in_a], b[in_b]);
    while (in_a < a.size() && a[in_a] == value) ++in_a;
    while (in_b < b.size() && b[in_b] == value) ++in_b;
    gap = std::max(gap, std::abs(ratio_or_zero(in_a, a.size()) - ratio_or_zero(in_b, b.size())));
  }
  return {gap, std::min(1.0, 2 * std::exp(-2 * gap * gap / (1.0 / a.size() + 1.0 / b.size())))};
}

Shift excess_of_high_values(std::span<const double> a, std::span<const double> b) {
  constexpr std::array tails{0.04, 0.1, 0.25, 0.5};
  std::vector<double> all(a.begin(), a.end());
  all.insert(all.end(), b.begin(), b.end());
  std::ranges::sort(all, std::greater());
  Shift shift;
  for (const double tail : tails) {
    const auto is_high = [cut = all[static_cast<std::size_t>(tail * all.size())]](double value) {
      return value > cut;
    };
    const std::size_t in_a = std::ranges::count_if(a, is_high);
    const std::size_t in_b = std::ranges::count_if(b, is_high);
    const double usual = ratio_or_zero(in_a, a.size());
    shift.p = std::min(
        shift.p, tails.size() * std::exp(log_fisher_p(in_b, in_a + in_b, b.size(), all.size())));
    shift.size =
        std::max(shift.size, ratio_or_zero(ratio_or_zero(in_b, b.size()) - usual, 1 - usual));
  }
  return shift;
}

}  // namespace assay
