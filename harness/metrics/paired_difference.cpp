#include "harness/metrics/paired_difference.h"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "harness/metrics/proportion.h"

namespace assay {
namespace {

// Tails below this are dropped, which keeps a distribution as wide as its spread, not its range.
constexpr double negligible = 1e-40;

// The chances of the whole numbers from `first` on.
struct Distribution {
  std::int64_t first = 0;
  std::vector<double> chances{1};
};

Distribution heads_in(std::int64_t tosses) {
  std::int64_t heads = tosses / 2;
  std::vector<double> lower_half{pdf(boost::math::binomial(static_cast<double>(tosses)), heads)};
  for (; heads > 0 && lower_half.back() > negligible; --heads) {
    lower_half.push_back(lower_half.back() * heads / (tosses - heads + 1));
  }
  Distribution distribution{heads, {lower_half.rbegin(), lower_half.rend()}};
  distribution.chances.insert(distribution.chances.end(),
                              lower_half.begin() + (tosses % 2 == 0 ? 1 : 0), lower_half.end());
  return distribution;
}

// Of a + step × b.
Distribution convolved(const Distribution& a, const Distribution& b, std::int64_t step) {
  Distribution sum{a.first + step * b.first,
                   std::vector<double>(a.chances.size() + step * (b.chances.size() - 1))};
  for (std::size_t j = 0; j < b.chances.size(); ++j) {
    for (std::size_t i = 0; i < a.chances.size(); ++i)
      sum.chances[i + step * j] += a.chances[i] * b.chances[j];
  }
  const auto matters = [](double chance) { return chance > negligible; };
  while (!matters(sum.chances.back())) sum.chances.pop_back();
  const auto start = std::ranges::find_if(sum.chances, matters);
  sum.first += start - sum.chances.begin();
  sum.chances.erase(sum.chances.begin(), start);
  return sum;
}

// That units of these sizes, each lost by the toss of a coin, lose at least so much in all.
double chance_of_losing(std::int64_t lost,
                        const std::map<std::int64_t, std::int64_t>& units_by_size) {
  if (lost == 0) return 1;
  std::int64_t unit = 0;
  for (const auto& [size, count] : units_by_size) unit = std::gcd(unit, size);
  lost /= unit;
  if (units_by_size.size() == 1) {
    const boost::math::binomial tosses(static_cast<double>(units_by_size.begin()->second));
    return cdf(complement(tosses, lost - 1));
  }
  Distribution total;
  for (const auto& [size, count] : units_by_size)
    total = convolved(total, heads_in(count), size / unit);
  const auto below = std::clamp<std::int64_t>(lost - total.first, 0, std::ssize(total.chances));
  return std::clamp(std::accumulate(total.chances.begin() + below, total.chances.end(), 0.0),
                    negligible, 1.0);
}

}  // namespace

void PairedDifference::add_unit(const UnitTally& unit) {
  sums_.add(unit.amount, unit.weight);
  rows_ += unit.rows;
  if (std::abs(unit.amount) > 1e-12) gains_.push_back(unit.amount);
}

std::optional<double> PairedDifference::standard_error() const {
  if (sums_.units < 2) return std::nullopt;
  return std::sqrt(sums_.scatter_about(ratio_or_zero(sums_.amount, sums_.rows)) * sums_.units /
                   (sums_.units - 1)) /
         sums_.rows;
}

Estimate PairedDifference::estimate() const {
  const double difference = std::clamp(mean(), -1.0, 1.0);
  if (sums_.units < 2) return {difference, -1, 1};
  const double unit_rows = sums_.rows / sums_.units;
  const double rows = sums_.rows + 2 * unit_rows;
  const double centre = sums_.amount / rows;
  const double spread =
      sums_.scatter_about(centre) + unit_rows * unit_rows * (1 + 2 * centre * centre);
  // The half row is a continuity correction. Without it, the interval often leaves out 0 where the
  // exact test finds no evidence.
  const double half_width =
      ((sums_.is_plain() ? z_95 : t_for_units(sums_.effective_units())) * std::sqrt(spread) +
       0.5 * sums_.rows / rows_) /
      rows;
  return {difference, std::clamp(centre - half_width, -1.0, difference),
          std::clamp(centre + half_width, difference, 1.0)};
}

// Whole gains are convolved. Others are rounded to a fine grid, unless so many of them matter that
// their sum is normal.
double PairedDifference::chance_of_as_much(double sign) const {
  constexpr double steps = 240;
  constexpr double normal_from = 100;
  constexpr double widest_variance = 1e8;
  double largest = 0;
  double squares = 0;
  double fourths = 0;
  for (const double gain : gains_) {
    largest = std::max(largest, std::abs(gain));
    squares += gain * gain;
    fourths += gain * gain * gain * gain;
  }
  const bool are_whole =
      squares < widest_variance &&
      std::ranges::all_of(gains_, [](double gain) { return gain == std::round(gain); });
  if (!are_whole && squares * squares >= normal_from * fourths) {
    const double correction = largest / 2;  // For continuity, should the gains be of one size.
    return std::max(std::erfc((-sign * sums_.amount - correction) / std::sqrt(2 * squares)) / 2,
                    negligible);
  }
  std::map<std::int64_t, std::int64_t> units_by_size;
  std::int64_t lost = 0;
  for (const double gain : gains_) {
    const std::int64_t size = std::llround(std::abs(gain) * (are_whole ? 1 : steps / largest));
    if (size > 0) ++units_by_size[size];
    if (sign * gain < 0) lost += size;
  }
  return chance_of_losing(lost, units_by_size);
}

double PairedDifference::p_worse() const { return chance_of_as_much(1); }

double PairedDifference::least_p() const { return std::exp2(-static_cast<double>(gains_.size())); }

double PairedDifference::p_two_sided() const {
  return std::min(1.0, 2 * chance_of_as_much(sums_.amount > 0 ? -1 : 1));
}

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t test) { return p_values[test]; });
  std::vector<double> corrected(p_values.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    corrected[order[rank]] = std::min(1.0, highest);
  }
  return corrected;
}

std::vector<double> tarone(std::span<const PairedDifference> tests, double alpha) {
  std::vector<double> least;
  for (const PairedDifference& test : tests) least.push_back(test.least_p());
  std::ranges::sort(least);
  std::size_t shares = 1;
  while (shares < least.size() && least[shares] <= alpha / shares) ++shares;
  std::vector<std::size_t> able;
  std::vector<double> p_values;
  for (std::size_t at = 0; at < tests.size(); ++at) {
    if (tests[at].least_p() > alpha / shares) continue;
    able.push_back(at);
    p_values.push_back(tests[at].p_worse());
  }
  std::vector<double> corrected(tests.size(), 1);
  for (std::size_t at = 0; const double p_value : holm(p_values)) corrected[able[at++]] = p_value;
  return corrected;
}

}  // namespace assay
