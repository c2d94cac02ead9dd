#include "harness/metrics/shares.h"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace assay {

namespace {

class ShareGatherer {
 public:
  ShareGatherer(const Outcomes& outcomes, std::size_t count)
      : outcomes_(outcomes), gathered_(count) {}

  void add(const Outcome& row, Trial trial) {
    const std::uint64_t key =
        std::uint64_t{row.unit} << 32 | trial.share << 1 | (trial.success ? 1 : 0);
    if (!outcomes_.clustered()) {
      gathered_[trial.share].add_unit(
          {trial.success ? row.weight : 0, row.weight, row.weight * row.weight, 1});
    } else if (outcomes_.is_weighted) {
      weighted_.emplace_back(key, row.weight);
    } else {
      keys_.push_back(key);
    }
  }

  std::vector<Proportion> finish() && {
    boost::sort::spreadsort::integer_sort(keys_.begin(), keys_.end());
    std::ranges::sort(weighted_);
    for (const auto& trial : weighted_) keys_.push_back(trial.first);
    UnitTally unit;
    for (std::size_t at = 0; at < keys_.size(); ++at) {
      unit.add(static_cast<double>(keys_[at] & 1), weighted_.empty() ? 1 : weighted_[at].second);
      if (at + 1 == keys_.size() || keys_[at + 1] >> 1 != keys_[at] >> 1)
        gathered_[static_cast<std::uint32_t>(keys_[at]) >> 1].add_unit(std::exchange(unit, {}));
    }
    return std::move(gathered_);
  }

 private:
  const Outcomes& outcomes_;
  std::vector<Proportion> gathered_;
  std::vector<std::uint64_t> keys_;  // The unit, the share and the success, in that order of bits.
  std::vector<std::pair<std::uint64_t, double>> weighted_;
};

}  // namespace

std::vector<Proportion> shares(const Outcomes& outcomes, std::size_t count,
                               const std::function<std::optional<Trial>(std::size_t)>& trial_of) {
  ShareGatherer gatherer(outcomes, count);
  for (std::size_t at = 0; at < outcomes.rows.size(); ++at) {
    if (const std::optional<Trial> trial = trial_of(at)) gatherer.add(outcomes.rows[at], *trial);
  }
  return std::move(gatherer).finish();
}

std::vector<Proportion> shares(
    const Outcomes& outcomes, std::size_t count,
    const std::function<void(const Outcome&, std::vector<Trial>&)>& list_trials) {
  ShareGatherer gatherer(outcomes, count);
  std::vector<Trial> trials;
  for (const Outcome& row : outcomes.rows) {
    trials.clear();
    list_trials(row, trials);
    for (const Trial trial : trials) gatherer.add(row, trial);
  }
  return std::move(gatherer).finish();
}

}  // namespace assay
