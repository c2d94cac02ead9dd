#pragma once

#include "flaky/quarantine/quarantine.h"
#include "flaky/quarantine/workspace.h"

namespace assay::flaky {

// Releases the tests that have earned it and tags those that are flaky, in `workspace` and `state`.
// `save` is called after each change to the state.
QuarantineOutcome review_quarantine(const QuarantineOptions& options, double now,
                                    TestWorkspace& workspace, QuarantineState& state,
                                    const std::function<void()>& save);

}  // namespace assay::flaky
