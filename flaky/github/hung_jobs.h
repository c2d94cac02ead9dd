#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "flaky/github/github_source.h"

namespace assay::flaky {

// GitHub reports a job past its time limit as cancelled, like one that a person, fail-fast or a
// newer run stopped. Only an annotation tells them apart.

bool tells_of_time_limit(std::string_view message);

// A job's annotation about its time limit: empty if it has none, and nothing if that is unknown.
using FindAnnotation = std::function<std::optional<std::string>(const WorkflowJob&)>;

// Makes each such job `timed_out`. It asks only about cancelled jobs that ran long enough.
void mark_hung_jobs(RunHistory& history, const FindAnnotation& find);

// The log of a hung job says only that it was cancelled, which no classifier could explain.
std::string with_annotation(std::string excerpt, const WorkflowJob& job);

}  // namespace assay::flaky
