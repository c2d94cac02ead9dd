#pragma once

#include <span>
#include <string>
#include <vector>

#include "corpus/case.h"
#include "support/progress.h"

namespace assay::flaky {

// Adds to each case what the clones tell of its commit, which is its group. What they cannot tell
// stays missing, with a notice. Returns the number of cases whose change is known.
std::size_t add_change_features(std::span<Case> cases, const std::vector<std::string>& clones,
                                const Notify& notify, const Progress& progress);

}  // namespace assay::flaky
