#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "harness/metrics/outcomes.h"
#include "harness/metrics/proportion.h"

namespace assay {

// Which of several shares a row counts in, and whether as a success.
struct Trial {
  std::size_t share = 0;
  bool success = false;
};

// `count` shares, such as one recall a label, each gathered by units. `trial_of` is given a row's
// index, and answers with nothing for a row that counts in none.
std::vector<Proportion> shares(const Outcomes& outcomes, std::size_t count,
                               const std::function<std::optional<Trial>(std::size_t)>& trial_of);

// The same, where a row may count in several: `list_trials` appends those of a row.
std::vector<Proportion> shares(
    const Outcomes& outcomes, std::size_t count,
    const std::function<void(const Outcome&, std::vector<Trial>&)>& list_trials);

}  // namespace assay
