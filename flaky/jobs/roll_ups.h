#pragma once

#include <span>

#include "flaky/github/actions.h"

namespace assay::flaky {

// A roll-up job waits for others, and fails if one of them did not pass. The API does not say which
// jobs a job needs, so one is known by when it runs, for how long, and by its name.

// Whether `job` failed only to pass on the result of another of its run's `jobs`. `longest_seconds`
// is its longest try on the commit: a job that does work of its own takes time when it passes.
bool only_passes_on_a_failure(const WorkflowJob& job, std::span<const WorkflowJob> jobs,
                              double longest_seconds);

}  // namespace assay::flaky
