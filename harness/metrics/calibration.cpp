#include "harness/metrics/calibration.h"

#include <boost/sort/spreadsort/float_sort.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>

#include "harness/metrics/claims.h"
#include "harness/metrics/shares.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Calls `visit` with the claims of each bin that has any.
void for_each_bin(std::span<const Claim> claims, const auto& visit) {
  while (!claims.empty()) {
    const std::size_t bin = bin_of(claims.front().confidence);
    const auto end = std::ranges::partition_point(
        claims, [&](const Claim& claim) { return bin_of(claim.confidence) == bin; });
    visit(std::span(claims.begin(), end));
    claims = {end, claims.end()};
  }
}

// Calls `visit(confidence, right, wrong)` with the counts at each different confidence.
void for_each_tie(std::span<const Claim> claims, const auto& visit) {
  std::int64_t right = 0;
  std::int64_t tied = 0;
  for (std::size_t at = 0; at < claims.size(); ++at) {
    right += static_cast<int>(claims[at].right);
    ++tied;
    if (at + 1 < claims.size() && claims[at + 1].confidence == claims[at].confidence) continue;
    visit(claims[at].confidence, static_cast<double>(right), static_cast<double>(tied - right));
    right = tied = 0;
  }
}

double total_confidence(std::span<const Claim> claims) {
  double total = 0;
  for (const Claim& claim : claims) total += claim.confidence;
  return total;
}

double count_right(std::span<const Claim> claims) {
  std::int64_t right = 0;
  for (const Claim& claim : claims) right += static_cast<int>(claim.right);
  return static_cast<double>(right);
}

// The mean of |X - E X|, where X counts the claims that come true: a Poisson binomial.
double mean_absolute_deviation(std::span<const Claim> claims) {
  double variance = 0;
  for (const Claim& claim : claims) variance += claim.confidence * (1 - claim.confidence);
  constexpr double variance_of_a_normal_count = 100;
  if (variance > variance_of_a_normal_count) return std::sqrt(2 * variance / std::numbers::pi);

  // A bin lies on one side of a half, or close to it; counting its rarer event keeps this short.
  const bool count_misses = claims.front().confidence > 0.5;
  std::vector<double> chance_of{1};
  double mean = 0;
  for (const Claim& claim : claims) {
    const double chance = count_misses ? 1 - claim.confidence : claim.confidence;
    mean += chance;
    if (chance_of.back() > 1e-18) chance_of.push_back(0);
    for (std::size_t count = chance_of.size() - 1; count > 0; --count) {
      chance_of[count] += chance * (chance_of[count - 1] - chance_of[count]);
    }
    chance_of[0] *= 1 - chance;
  }
  double deviation = 0;
  for (std::size_t count = 0; count < chance_of.size(); ++count) {
    deviation += chance_of[count] * std::abs(static_cast<double>(count) - mean);
  }
  return deviation;
}

std::optional<double> mean_confidence(std::span<const Claim> claims, bool right) {
  double total = 0;
  double count = 0;
  for (const Claim& claim : claims) {
    const auto counts = static_cast<double>(claim.right == right);
    total += counts * claim.confidence;
    count += counts;
  }
  if (count == 0) return std::nullopt;
  return total / count;
}

std::vector<CalibrationBin> filled_bins(const Outcomes& outcomes, std::span<const Claim> claims) {
  const auto trial_of = [&](std::size_t at) -> std::optional<Trial> {
    const Outcome& row = outcomes.rows[at];
    if (!row.has_confidence()) return std::nullopt;
    return Trial{bin_of(row.confidence), row.raw_right()};
  };
  std::vector<Proportion> by_units;
  if (outcomes.clustered()) by_units = shares(outcomes, calibration_bins, trial_of);
  std::vector<CalibrationBin> bins;
  for_each_bin(claims, [&](std::span<const Claim> members) {
    const std::size_t bin = bin_of(members.front().confidence);
    bins.push_back({.low = static_cast<double>(bin) / calibration_bins,
                    .high = static_cast<double>(bin + 1) / calibration_bins,
                    .count = members.size(),
                    .mean_confidence = total_confidence(members) / members.size(),
                    .accuracy = by_units.empty()
                                    ? wilson_interval(count_right(members), members.size())
                                    : by_units[bin].estimate()});
  });
  return bins;
}

}  // namespace

std::size_t bin_of(double confidence) {
  // 0.2 × 15 is a little over 3 in binary, and 0.2 closes the third bin.
  return static_cast<std::size_t>(std::max(std::ceil(confidence * calibration_bins - 1e-9), 1.0)) -
         1;
}

double expected_calibration_error(std::span<const Claim> claims) {
  double gaps = 0;
  for_each_bin(claims, [&](std::span<const Claim> bin) {
    gaps += std::abs(count_right(bin) - total_confidence(bin));
  });
  return gaps / claims.size();
}

double ece_noise(std::span<const Claim> claims) {
  double gaps = 0;
  for_each_bin(claims, [&](std::span<const Claim> bin) { gaps += mean_absolute_deviation(bin); });
  return gaps / claims.size();
}

double brier_score(std::span<const Claim> claims) {
  double squares = 0;
  for_each_tie(claims, [&](double confidence, double right, double wrong) {
    squares += right * (1 - confidence) * (1 - confidence) + wrong * confidence * confidence;
  });
  return squares / claims.size();
}

std::optional<double> auroc(std::span<const Claim> claims) {
  double right_above_wrong = 0;
  double wrong_below = 0;
  for_each_tie(claims, [&](double /*confidence*/, double right, double wrong) {
    right_above_wrong += right * (wrong_below + wrong / 2);
    wrong_below += wrong;
  });
  const double pairs = wrong_below * (claims.size() - wrong_below);
  if (pairs == 0) return std::nullopt;
  return right_above_wrong / pairs;
}

std::optional<double> log_loss(std::span<const Outcome> rows) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  std::vector<double> losses;
  for (const Outcome& row : rows) {
    if (std::isnan(row.gold_probability)) continue;
    losses.push_back(-std::log(std::clamp(row.gold_probability, epsilon, 1 - epsilon)));
  }
  if (losses.empty()) return std::nullopt;
  // Sorted, so that the sum does not depend on the order of the rows.
  boost::sort::spreadsort::float_sort(losses.begin(), losses.end());
  return std::accumulate(losses.begin(), losses.end(), 0.0) / losses.size();
}

Calibration calibration(const Outcomes& outcomes, std::span<const Claim> claims) {
  if (claims.empty()) return {.log_loss = log_loss(outcomes.rows)};
  Calibration result{.count = claims.size()};
  const auto parts = std::to_array<std::function<void()>>({
      [&] { result.log_loss = log_loss(outcomes.rows); },
      [&] { result.bins = filled_bins(outcomes, claims); },
      [&] { result.ece = expected_calibration_error(claims); },
      [&] { result.ece_noise = ece_noise(claims); },
      [&] { result.brier = brier_score(claims); },
      [&] { result.auroc = auroc(claims); },
      [&] { result.mean_confidence_right = mean_confidence(claims, true); },
      [&] { result.mean_confidence_wrong = mean_confidence(claims, false); },
  });
  parallel_for(parts.size(), 0, [&](std::size_t part) { parts[part](); });
  return result;
}

Calibration calibration(const Outcomes& outcomes) {
  return calibration(outcomes, sorted_claims(outcomes.rows));
}

}  // namespace assay
