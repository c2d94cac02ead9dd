#include "harness/metrics/calibration.h"

#include <boost/sort/spreadsort/float_sort.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "harness/metrics/calibration_intervals.h"
#include "harness/metrics/proportion.h"
#include "support/parallel.h"

namespace assay {
namespace {

// Calls `visit(confidence, right, wrong)` with the counts at each different confidence.
void for_each_tie(std::span<const Confidence> confidences, const auto& visit) {
  double right = 0;
  double tied = 0;
  for (std::size_t at = 0; at < confidences.size(); ++at) {
    right += confidences[at].weight * static_cast<double>(confidences[at].right);
    tied += confidences[at].weight;
    if (at + 1 < confidences.size() && confidences[at + 1].confidence == confidences[at].confidence)
      continue;
    visit(confidences[at].confidence, right, tied - right);
    right = tied = 0;
  }
}

double total_confidence(std::span<const Confidence> confidences) {
  double total = 0;
  for (const Confidence& stated : confidences) total += stated.weight * stated.confidence;
  return total;
}

// The mean of |X - E X|, where X counts the confidences that come true: a Poisson binomial.
double mean_absolute_deviation(std::span<const Confidence> confidences) {
  double variance = 0;
  for (const Confidence& stated : confidences)
    variance += stated.weight * stated.weight * stated.confidence * (1 - stated.confidence);
  constexpr double variance_of_a_normal_count = 100;
  if (variance > variance_of_a_normal_count || has_weights(confidences))
    return std::sqrt(2 * variance / std::numbers::pi);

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
    const auto counts = stated.weight * static_cast<double>(stated.right == right);
    total += counts * stated.confidence;
    count += counts;
  }
  if (count == 0) return std::nullopt;
  return total / count;
}

Proportion share_right(std::span<const Confidence> members) {
  std::unordered_map<std::uint32_t, UnitTally> by_unit;
  for (const Confidence& stated : members)
    by_unit[stated.unit].add(stated.right ? 1 : 0, stated.weight);
  Proportion right;
  for (const auto& entry : by_unit) right.add_unit(entry.second);
  return right;
}

CalibrationBin bin_with(std::span<const Confidence> members, bool clustered) {
  return {.low = static_cast<double>(bin_of(members.front().confidence)) / calibration_bins,
          .high = static_cast<double>(bin_of(members.back().confidence) + 1) / calibration_bins,
          .count = members.size(),
          .mean_confidence = total_confidence(members) / total_weight(members),
          .accuracy = clustered || has_weights(members)
                          ? share_right(members).estimate_of_part()
                          : part_interval(weight_right(members), members.size())};
}

// From the surest down. What is left over at the end joins the last.
std::vector<CalibrationBin> wide_bins(std::span<const Confidence> confidences, std::size_t units) {
  constexpr std::size_t units_a_bin = 25;
  const std::size_t fewest_rows = units_a_bin * confidences.size() / units;
  std::vector<CalibrationBin> bins;
  std::size_t start = confidences.size();
  std::size_t end = start;
  const auto narrow = split_into_bins(confidences);
  for (const auto members : narrow | std::views::reverse) {
    start -= members.size();
    if (start > 0 && std::min(start, end - start) < fewest_rows) continue;
    bins.insert(bins.begin(),
                bin_with(confidences.subspan(start, end - start), units < confidences.size()));
    end = start;
  }
  return bins;
}

}  // namespace

std::size_t bin_of(double confidence) {
  // 0.2 × 15 is a little over 3 in binary, and 0.2 closes the third bin.
  return static_cast<std::size_t>(std::max(std::ceil(confidence * calibration_bins - 1e-9), 1.0)) -
         1;
}

std::vector<std::span<const Confidence>> split_into_bins(std::span<const Confidence> confidences) {
  std::vector<std::span<const Confidence>> bins;
  while (!confidences.empty()) {
    const std::size_t bin = bin_of(confidences.front().confidence);
    const auto end = std::ranges::partition_point(
        confidences, [&](const Confidence& stated) { return bin_of(stated.confidence) == bin; });
    bins.emplace_back(confidences.begin(), end);
    confidences = {end, confidences.end()};
  }
  return bins;
}

double mean_gap(std::span<const Confidence> confidences) {
  return (total_confidence(confidences) - weight_right(confidences)) / total_weight(confidences);
}

double expected_calibration_error(std::span<const Confidence> confidences) {
  double gaps = 0;
  for (const auto bin : split_into_bins(confidences))
    gaps += std::abs(weight_right(bin) - total_confidence(bin));
  return gaps / total_weight(confidences);
}

double ece_noise(std::span<const Confidence> confidences) {
  double gaps = 0;
  for (const auto bin : split_into_bins(confidences)) gaps += mean_absolute_deviation(bin);
  return std::sqrt(design_effect(confidences)) * gaps / total_weight(confidences);
}

double brier_score(std::span<const Confidence> confidences) {
  double squares = 0;
  for_each_tie(confidences, [&](double confidence, double right, double wrong) {
    squares += right * (1 - confidence) * (1 - confidence) + wrong * confidence * confidence;
  });
  return squares / total_weight(confidences);
}

std::optional<double> auroc(std::span<const Confidence> confidences) {
  double right_above_wrong = 0;
  double wrong_below = 0;
  for_each_tie(confidences, [&](double /*confidence*/, double right, double wrong) {
    right_above_wrong += right * (wrong_below + wrong / 2);
    wrong_below += wrong;
  });
  const double pairs = wrong_below * weight_right(confidences);
  if (pairs == 0) return std::nullopt;
  return right_above_wrong / pairs;
}

std::optional<double> log_loss(std::span<const Outcome> rows) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  std::vector<double> losses;
  double weight = 0;
  for (const Outcome& row : rows) {
    if (std::isnan(row.gold_probability)) continue;
    weight += row.weight;
    losses.push_back(-row.weight *
                     std::log(std::clamp(row.gold_probability, epsilon, 1 - epsilon)));
  }
  if (weight == 0) return std::nullopt;
  // Sorted, so that the sum does not depend on the order of the rows.
  boost::sort::spreadsort::float_sort(losses.begin(), losses.end());
  return std::accumulate(losses.begin(), losses.end(), 0.0) / weight;
}

Calibration calibration(std::span<const Confidence> confidences,
                        const std::optional<Estimate>& ece) {
  using Verdict = Calibration::Verdict;
  if (!ece) return {};
  const std::size_t units = count_units(confidences);
  Calibration found{.count = confidences.size(),
                    .ece_noise = ece_noise(confidences),
                    .mean_confidence_right = mean_confidence(confidences, true),
                    .mean_confidence_wrong = mean_confidence(confidences, false),
                    .wide_bins = wide_bins(confidences, units),
                    .overconfidence = gap_interval(confidences)};
  for (const auto members : split_into_bins(confidences))
    found.bins.push_back(bin_with(members, units < confidences.size()));
  // What the mean gap leaves of the ECE lies on both sides.
  const Estimate gap = found.overconfidence;
  found.verdict =
      ece->low > 0 && ece->value - std::abs(gap.value) > std::max(2 * *found.ece_noise, 0.02)
          ? Verdict::mixed
      : gap.low > 0  ? Verdict::overconfident
      : gap.high < 0 ? Verdict::underconfident
      : ece->low > 0 ? Verdict::mixed
                     : Verdict::no_evidence;
  return found;
}

}  // namespace assay
