#include "harness/metrics/alpha.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/metrics/jackknife.h"
#include "harness/metrics/proportion.h"

namespace assay {
namespace {

// The sums over the cases that alpha is made of.
class Coincidences {
 public:
  explicit Coincidences(const Classes& classes)
      : classes_(classes),
        uses_(classes.size()),
        pairs_(is_ordered() ? classes.size() * classes.size() : 0) {}

  void add(std::span<const LabelId> labels, double weight) {
    const auto count = static_cast<double>(labels.size());
    std::map<LabelId, double> own;
    for (const LabelId label : labels)
      classes_.for_each_in(label, [&](LabelId one) { ++own[one]; });
    ratings_ += weight * count;
    for (const auto& [one, times] : own) {
      uses_[one] += weight * times;
      unlike_ += weight * times * (count - times) / (count - 1);
      if (!is_ordered()) continue;
      for (const auto& [other, its_times] : own)
        pairs_[one * uses_.size() + other] += weight * times * its_times / (count - 1);
    }
  }

  // 1 - the disagreement within cases over that between any two ratings.
  double alpha() const {
    double observed = is_ordered() ? 0 : unlike_;
    double expected = 0;
    double below = 0;
    for (std::size_t one = 0; one < uses_.size(); below += uses_[one++]) {
      if (!is_ordered()) expected += uses_[one] * (ratings_ - uses_[one]);
      double other_below = 0;
      for (std::size_t other = 0; is_ordered() && other < one; other_below += uses_[other++]) {
        const double gap = (below + uses_[one] / 2) - (other_below + uses_[other] / 2);
        observed += pairs_[one * uses_.size() + other] * gap * gap;
        expected += uses_[one] * uses_[other] * gap * gap;
      }
    }
    return expected > 1e-9 ? 1 - (ratings_ - 1) * observed / expected : NAN;
  }

 private:
  bool is_ordered() const { return classes_.space != nullptr && classes_.space->is_ordered(); }

  Classes classes_;
  double ratings_ = 0;
  double unlike_ = 0;
  std::vector<double> uses_;
  std::vector<double> pairs_;
};

}  // namespace

std::optional<Estimate> krippendorff_alpha(std::span<const Ratings> cases, const Classes& classes) {
  std::map<std::vector<LabelId>, std::uint32_t> numbers;
  std::vector<const std::vector<LabelId>*> cells;
  std::vector<CellRow> rows;
  Coincidences all(classes);
  for (const Ratings& each : cases) {
    std::vector<LabelId> labels = each.labels;
    std::ranges::sort(labels);
    const auto [cell, is_new] = numbers.try_emplace(std::move(labels), cells.size());
    if (is_new) cells.push_back(&cell->first);
    rows.push_back({each.unit, cell->second, each.weight});
    all.add(each.labels, each.weight);
  }
  if (std::isnan(all.alpha())) return std::nullopt;
  const Jackknife jackknife(std::move(rows));
  Spread spread = jackknife
                      .spreads([&](std::span<const CellCount> left_out) {
                        Coincidences rest = all;
                        for (const CellCount each : left_out)
                          rest.add(*cells[each.cell], -each.count);
                        return std::vector{rest.alpha()};
                      })
                      .front();
  // As if a few more cases had been agreed on, or rated by chance.
  const double quantile = t_for_units(jackknife.effective_units());
  const double pull = quantile * quantile / (jackknife.effective_units() + quantile * quantile);
  for (const double end : {-0.5, 1.0}) spread.reach(std::lerp(spread.value, end, pull));
  return score_interval(spread, quantile, -1, 1);
}

}  // namespace assay
