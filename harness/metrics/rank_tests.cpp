#include "harness/metrics/rank_tests.h"

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace assay {
namespace {

// The chance that the ranks which a fair coin picks add up to at most `sum`.
double chance_of_rank_sum(std::span<const double> ranks, double sum) {
  std::vector<double> chances(std::lround(2 * sum) + 1);  // In halves, for tied ranks.
  chances[0] = 1;
  for (const double rank : ranks) {
    const auto halves = static_cast<std::size_t>(std::lround(2 * rank));
    for (std::size_t at = chances.size(); at-- > 0;)
      chances[at] = (chances[at] + (at >= halves ? chances[at - halves] : 0)) / 2;
  }
  return std::reduce(chances.begin(), chances.end());
}

}  // namespace

std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, end] = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (end - sorted.begin()) + 1) / 2);
  }
  return ranks;
}

double signed_rank_p(std::span<const double> differences) {
  std::vector<double> signs;
  std::vector<double> sizes;
  for (const double difference : differences) {
    if (difference == 0) continue;
    signs.push_back(std::copysign(1, difference));
    sizes.push_back(std::abs(difference));
  }
  const std::vector<double> ranks = ranks_of(sizes);
  const double lead = std::abs(std::inner_product(ranks.begin(), ranks.end(), signs.begin(), 0.0));
  if (lead == 0) return 1;
  const bool are_distinct = std::set(sizes.begin(), sizes.end()).size() == differences.size();
  if (differences.size() <= (are_distinct ? 50 : 13)) {
    const double lesser_sum = (std::reduce(ranks.begin(), ranks.end()) - lead) / 2;
    return std::min(1.0, 2 * chance_of_rank_sum(ranks, lesser_sum));
  }
  const double variance = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0);
  return std::erfc(lead / std::sqrt(2 * variance));
}

std::optional<double> friedman_p(const std::vector<std::vector<double>>& rows) {
  if (rows.size() < 2 || rows.front().size() < 3) return std::nullopt;
  const auto classifiers = static_cast<double>(rows.front().size());
  std::vector<double> leads(rows.front().size());
  double scatter = 0;
  for (const std::vector<double>& row : rows) {
    for (std::size_t at = 0; const double rank : ranks_of(row)) {
      const double lead = rank - (classifiers + 1) / 2;
      leads[at++] += lead;
      scatter += lead * lead;
    }
  }
  if (scatter == 0) return std::nullopt;
  const double chi_square = (classifiers - 1) *
                            std::inner_product(leads.begin(), leads.end(), leads.begin(), 0.0) /
                            scatter;
  return boost::math::gamma_q((classifiers - 1) / 2, chi_square / 2);
}

std::size_t corpora_for_signed_ranks(std::size_t tests, double alpha) {
  return static_cast<std::size_t>(std::log2(2 * static_cast<double>(tests) / alpha)) + 1;
}

}  // namespace assay
