#include "harness/metrics/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/parallel.h"

namespace assay {

Resampler::Resampler(std::span<const std::int64_t> cell_counts) : cell_count_(cell_counts.size()) {
  if (TableSampler::suits(cell_counts)) {
    large_table_.emplace(cell_counts);
    return;
  }
  for (std::uint32_t cell = 0; cell < cell_counts.size(); ++cell) {
    kinds_.push_back({{{cell, 1}}, cell_counts[cell]});
    unit_count_ += cell_counts[cell];
  }
}

Resampler::Resampler(std::vector<CellRow> rows, std::size_t cell_count) : cell_count_(cell_count) {
  std::ranges::sort(rows, {}, [](CellRow row) { return std::uint64_t{row.unit} << 32 | row.cell; });
  std::map<std::vector<Entry>, std::int64_t> alike;
  std::vector<Entry> entries;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (entries.empty() || entries.back().cell != rows[at].cell) {
      entries.push_back({rows[at].cell, 0});
    }
    ++entries.back().count;
    if (at + 1 == rows.size() || rows[at + 1].unit != rows[at].unit) {
      ++alike[entries];
      ++unit_count_;
      entries.clear();
    }
  }
  // A binomial draw costs about as much as eight uniform ones.
  const bool one_by_one = unit_count_ < 8 * static_cast<std::int64_t>(alike.size());
  for (const auto& [kind, units] : alike) {
    if (one_by_one) kind_of_unit_.insert(kind_of_unit_.end(), units, kinds_.size());
    kinds_.push_back({kind, units});
  }
}

std::vector<std::int64_t> Resampler::draw_kinds(Random& random) const {
  std::vector<std::int64_t> drawn(kinds_.size());
  if (!kind_of_unit_.empty()) {
    for (std::int64_t pick = 0; pick < unit_count_; ++pick) {
      ++drawn[kind_of_unit_[random.below(kind_of_unit_.size())]];
    }
    return drawn;
  }
  std::int64_t picks_left = unit_count_;
  std::int64_t units_left = unit_count_;
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    drawn[kind] = random.binomial(picks_left, ratio_or_zero(kinds_[kind].units, units_left));
    picks_left -= drawn[kind];
    units_left -= kinds_[kind].units;
  }
  return drawn;
}

std::vector<std::int64_t> Resampler::draw(Random& random) const {
  if (large_table_) return large_table_->draw(random);
  const std::vector<std::int64_t> drawn = draw_kinds(random);
  std::vector<std::int64_t> counts(cell_count_);
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    for (const Entry entry : kinds_[kind].entries) counts[entry.cell] += drawn[kind] * entry.count;
  }
  return counts;
}

std::vector<Estimate> bootstrap_intervals(const Resampler& resampler,
                                          std::span<const std::int64_t> observed,
                                          std::uint64_t seed, const FiguresOfTable& figures_of) {
  const std::vector<double> values = figures_of(observed);
  std::vector draws(values.size(), std::vector<double>(bootstrap_draws));
  parallel_for(bootstrap_draws, 0, [&](std::size_t draw) {
    Random random(seed, draw);
    const std::vector<double> drawn = figures_of(resampler.draw(random));
    for (std::size_t figure = 0; figure < drawn.size(); ++figure)
      draws[figure][draw] = drawn[figure];
  });
  std::vector<Estimate> estimates(values.size());
  parallel_for(values.size(), 0, [&](std::size_t figure) {
    estimates[figure] = percentile_interval(values[figure], std::move(draws[figure]));
  });
  return estimates;
}

double quantile(std::span<const double> sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

Estimate percentile_interval(double value, std::vector<double> draws) {
  std::erase_if(draws, [](double draw) { return std::isnan(draw); });
  if (draws.empty()) return {value, value, value};
  // Only the two tails are read, so the middle is left unsorted.
  const auto tail = std::min(std::ssize(draws) / 40 + 3, std::ssize(draws) / 2);
  std::ranges::nth_element(draws, draws.begin() + tail);
  std::nth_element(draws.begin() + tail, draws.end() - tail, draws.end());
  std::sort(draws.begin(), draws.begin() + tail);
  std::sort(draws.end() - tail, draws.end());
  return {value, std::min(value, quantile(draws, 0.025)), std::max(value, quantile(draws, 0.975))};
}

}  // namespace assay
