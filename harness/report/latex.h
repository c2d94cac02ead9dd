#pragma once

#include <span>
#include <string>

#include "harness/score/summary.h"

namespace assay {

// The leaderboard as a booktabs table with its caption. `runs` have been through `mark_ties`.
std::string leaderboard_latex(std::span<const RunSummary> runs);

}  // namespace assay
