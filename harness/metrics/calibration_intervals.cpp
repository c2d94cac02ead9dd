#include "harness/metrics/calibration_intervals.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/metrics/proportion.h"
#include "harness/metrics/spread.h"

namespace assay {
namespace {

// Adds up an amount for each unit, in fixed point, so that their order cannot change a digit.
class UnitTotals {
 public:
  explicit UnitTotals(std::span<const Confidence> confidences)
      : totals_(std::ranges::max(confidences, {}, &Confidence::unit).unit + 1) {}

  void add(const Confidence& row, double amount) {
    totals_[row.unit] += static_cast<std::int64_t>(row.weight * amount * scale);
  }

  // The sum of the squares of these rows' units' totals, which then start again from 0.
  double take_squares(std::span<const Confidence> rows) {
    __extension__ __int128 squares = 0;
    for (const Confidence& row : rows) {
      const decltype(squares) total = std::exchange(totals_[row.unit], 0);
      squares += total * total;
    }
    return static_cast<double>(squares) / (scale * scale);
  }

 private:
  static constexpr double scale = 0x1p28;
  std::vector<std::int64_t> totals_;
};

double effective_units(std::span<const Confidence> confidences) {
  if (count_units(confidences) == confidences.size() && !has_weights(confidences))
    return confidences.size();
  std::vector<double> rows(std::ranges::max(confidences, {}, &Confidence::unit).unit + 1);
  for (const Confidence& stated : confidences) rows[stated.unit] += stated.weight;
  UnitSums sizes;
  for (const double size : rows) sizes.add(0, size);
  return sizes.effective_units();
}

double gap_of(const Confidence& stated) { return stated.confidence - (stated.right ? 1 : 0); }

// Of a mean over rows that lies from 0 to 1, with the rows' influences in `totals`. It is no
// surer than a share of `units` would be if they all agreed, nor than `spread` is already.
Estimate mean_interval(Spread spread, UnitTotals& totals, std::span<const Confidence> confidences,
                       double units) {
  const double rows = total_weight(confidences);
  const double quantile = t_for_units(units);
  const double pull = quantile * quantile / (units + quantile * quantile);
  spread.variance = std::max(spread.variance, totals.take_squares(confidences) / (rows * rows)) *
                    (1 + 1 / std::max(units - 1, 1.0));
  for (const double end : {0.0, 1.0}) spread.reach(std::lerp(spread.value, end, pull));
  return score_interval(spread, quantile, 0, 1);
}

}  // namespace

std::size_t count_units(std::span<const Confidence> confidences) {
  std::uint32_t place = 0;
  if (std::ranges::all_of(confidences,
                          [&](const Confidence& stated) { return stated.unit == place++; }))
    return place;
  std::vector<std::uint8_t> met(std::ranges::max(confidences, {}, &Confidence::unit).unit + 1);
  for (const Confidence& stated : confidences) met[stated.unit] = 1;
  return std::ranges::count(met, 1);
}

double design_effect(std::span<const Confidence> confidences) {
  if (count_units(confidences) == confidences.size()) return 1;
  UnitTotals totals(confidences);
  double together = 0;
  double apart = 0;
  for (const auto bin : split_into_bins(confidences)) {
    const double mean = mean_gap(bin);
    for (const Confidence& stated : bin) {
      totals.add(stated, gap_of(stated) - mean);
      const double own = stated.weight * (gap_of(stated) - mean);
      apart += own * own;
    }
    together += totals.take_squares(bin);
  }
  // With nothing to go by, a unit's rows are taken to be one.
  return apart > 1e-9 ? std::max(1.0, together / apart)
                      : ratio_or_zero(confidences.size(), count_units(confidences));
}

Estimate ece_interval(double value, std::span<const Confidence> confidences) {
  UnitTotals totals(confidences);
  for (const auto bin : split_into_bins(confidences)) {
    const double sign = mean_gap(bin) < 0 ? -1 : 1;
    for (const Confidence& stated : bin) totals.add(stated, sign * gap_of(stated) - value);
  }
  // Answers that all came true vary no less than their confidences say.
  double stated_variance = 0;
  for (const Confidence& stated : confidences)
    stated_variance += stated.weight * stated.weight * stated.confidence * (1 - stated.confidence);
  const double rows = total_weight(confidences);
  return mean_interval(
      {value, design_effect(confidences) * stated_variance / (rows * rows), ece_noise(confidences)},
      totals, confidences, effective_units(confidences));
}

Estimate brier_interval(double value, std::span<const Confidence> confidences) {
  UnitTotals totals(confidences);
  for (const Confidence& stated : confidences)
    totals.add(stated, gap_of(stated) * gap_of(stated) - value);
  return mean_interval({value}, totals, confidences, effective_units(confidences));
}

// DeLong's variance, by units. The fewer of the right and the wrong answers set the size.
Estimate auroc_interval(double value, std::span<const Confidence> confidences) {
  const double rows = total_weight(confidences);
  const double right = weight_right(confidences);
  const double wrong = rows - right;
  UnitTotals totals(confidences);
  double right_below = 0;
  double wrong_below = 0;
  for (auto start = confidences.begin(), end = start; start != confidences.end(); start = end) {
    while (end != confidences.end() && end->confidence == start->confidence) ++end;
    const double tied_right = weight_right({start, end});
    const double tied_wrong = total_weight({start, end}) - tied_right;
    const double if_right = ((wrong_below + tied_wrong / 2) / wrong - value) * rows / right;
    const double if_wrong = (1 - (right_below + tied_right / 2) / right - value) * rows / wrong;
    for (const Confidence& stated : std::span(start, end))
      totals.add(stated, stated.right ? if_right : if_wrong);
    right_below += tied_right;
    wrong_below += tied_wrong;
  }
  return mean_interval({value}, totals, confidences,
                       effective_units(confidences) * std::min(right, wrong) / rows + 1);
}

Estimate gap_interval(std::span<const Confidence> confidences) {
  const double value = mean_gap(confidences);
  const double rows = total_weight(confidences);
  const double right = weight_right(confidences) / rows;
  UnitTotals totals(confidences);
  for (const Confidence& stated : confidences) totals.add(stated, gap_of(stated) - value);
  const Estimate share = mean_interval({right}, totals, confidences, effective_units(confidences));
  return {value, value + right - share.high, value + right - share.low};
}

}  // namespace assay
