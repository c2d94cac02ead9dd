#include "harness/metrics/calibration.h"

#include <boost/sort/spreadsort/float_sort.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>

#include "harness/metrics/shares.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Calls `visit` with the confidences of each bin that has any.
void for_each_bin(std::span<const Confidence> confidences, const auto& visit) {
  while (!confidences.empty()) {
    const std::size_t bin = bin_of(confidences.front().confidence);
    const auto end = std::ranges::partition_point(
        confidences, [&](const Confidence& stated) { return bin_of(stated.confidence) == bin; });
    visit(std::span(confidences.begin(), end));
    confidences = {end, confidences.end()};
  }
}

// Calls `visit(confidence, right, wrong)` with the counts at each different confidence.
void for_each_tie(std::span<const Confidence> confidences, const auto& visit) {
  std::int64_t right = 0;
  std::int64_t tied = 0;
  for (std::size_t at = 0; at < confidences.size(); ++at) {
    right += static_cast<int>(confidences[at].right);
    ++tied;
    if (at + 1 < confidences.size() && confidences[at + 1].confidence == confidences[at].confidence)
      continue;
    visit(confidences[at].confidence, static_cast<double>(right),
          static_cast<double>(tied - right));
    right = tied = 0;
  }
}

double total_confidence(std::span<const Confidence> confidences) {
  double total = 0;
  for (const Confidence& stated : confidences) total += stated.confidence;
  return total;
}

double count_right(std::span<const Confidence> confidences) {
  std::int64_t right = 0;
  for (const Confidence& stated : confidences) right += static_cast<int>(stated.right);
  return static_cast<double>(right);
}

// The mean of |X - E X|, where X counts the confidences that come true: a Poisson binomial.
double mean_absolute_deviation(std::span<const Confidence> confidences) {
  double variance = 0;
  for (const Confidence& stated : confidences)
    variance += stated.confidence * (1 - stated.confidence);
  constexpr double variance_of_a_normal_count = 100;
  if (variance > variance_of_a_normal_count) return std::sqrt(2 * variance / std::numbers::pi);

  // A bin lies on one side of a half, or close to it; counting its rarer event keeps this short.
  const bool count_misses = confidences.front().confidence > 0.5;
  std::vector<double> chance_of{1};
  double mean = 0;
  for (const Confidence& stated : confidences) {
    const double chance = count_misses ? 1 - stated.confidence : stated.confidence;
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

std::optional<double> mean_confidence(std::span<const Confidence> confidences, bool right) {
  double total = 0;
  double count = 0;
  for (const Confidence& stated : confidences) {
    const auto counts = static_cast<double>(stated.right == right);
    total += counts * stated.confidence;
    count += counts;
  }
  if (count == 0) return std::nullopt;
  return total / count;
}

std::vector<CalibrationBin> filled_bins(const Outcomes& outcomes,
                                        std::span<const Confidence> confidences) {
  const auto trial_of = [&](std::size_t at) -> std::optional<Trial> {
    const Outcome& row = outcomes.rows[at];
    if (!row.has_confidence()) return std::nullopt;
    return Trial{bin_of(row.confidence), row.raw_right()};
  };
  std::vector<Proportion> by_units;
  if (outcomes.clustered()) by_units = shares(outcomes, calibration_bins, trial_of);
  std::vector<CalibrationBin> bins;
  for_each_bin(confidences, [&](std::span<const Confidence> members) {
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

double expected_calibration_error(std::span<const Confidence> confidences) {
  double gaps = 0;
  for_each_bin(confidences, [&](std::span<const Confidence> bin) {
    gaps += std::abs(count_right(bin) - total_confidence(bin));
  });
  return gaps / confidences.size();
}

double ece_noise(std::span<const Confidence> confidences) {
  double gaps = 0;
  for_each_bin(confidences,
               [&](std::span<const Confidence> bin) { gaps += mean_absolute_deviation(bin); });
  return gaps / confidences.size();
}

double brier_score(std::span<const Confidence> confidences) {
  double squares = 0;
  for_each_tie(confidences, [&](double confidence, double right, double wrong) {
    squares += right * (1 - confidence) * (1 - confidence) + wrong * confidence * confidence;
  });
  return squares / confidences.size();
}

std::optional<double> auroc(std::span<const Confidence> confidences) {
  double right_above_wrong = 0;
  double wrong_below = 0;
  for_each_tie(confidences, [&](double /*confidence*/, double right, double wrong) {
    right_above_wrong += right * (wrong_below + wrong / 2);
    wrong_below += wrong;
  });
  const double pairs = wrong_below * (confidences.size() - wrong_below);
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

Calibration calibration(const Outcomes& outcomes, std::span<const Confidence> confidences) {
  if (confidences.empty()) return {};
  return {.count = confidences.size(),
          .ece_noise = ece_noise(confidences),
          .mean_confidence_right = mean_confidence(confidences, true),
          .mean_confidence_wrong = mean_confidence(confidences, false),
          .bins = filled_bins(outcomes, confidences)};
}

}  // namespace assay
