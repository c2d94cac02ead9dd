#include "harness/metrics/shares.h"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <cstdint>

namespace assay {

std::vector<Proportion> shares(const Outcomes& outcomes, std::size_t count,
                               const std::function<std::optional<Trial>(std::size_t)>& trial_of) {
  std::vector<Proportion> gathered(count);
  std::vector<std::uint64_t> trials;  // The unit, the share and the success, in that order of bits.
  for (std::size_t at = 0; at < outcomes.rows.size(); ++at) {
    const std::optional<Trial> trial = trial_of(at);
    if (!trial) continue;
    const auto count_in = [&](std::size_t share) {
      if (!outcomes.clustered()) return gathered[share].add_unit(trial->success ? 1 : 0, 1);
      trials.push_back(std::uint64_t{outcomes.rows[at].unit} << 32 | share << 1 |
                       (trial->success ? 1 : 0));
    };
    count_in(trial->share);
    if (trial->also) count_in(*trial->also);
  }
  boost::sort::spreadsort::integer_sort(trials.begin(), trials.end());
  for (std::size_t start = 0, end = 0; start < trials.size(); start = end) {
    std::int64_t successes = 0;
    for (; end < trials.size() && trials[end] >> 1 == trials[start] >> 1; ++end) {
      successes += static_cast<std::int64_t>(trials[end] & 1);
    }
    gathered[static_cast<std::uint32_t>(trials[start]) >> 1].add_unit(successes, end - start);
  }
  return gathered;
}

}  // namespace assay
