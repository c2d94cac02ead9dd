#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flaky/clusters/signature.h"
#include "flaky/jobs/scan.h"

namespace assay::flaky {

// Flaky jobs, oldest first. They belong to a scan, which must outlive them.
using Flakes = std::vector<const FailedJob*>;

// When a job first failed on its commit.
double failure_time(const FailedJob& job);

bool has_log(const FailedJob& job);

struct LikeFailures {
  // One for each wording of the error, the commonest first. Each depends on the wording alone.
  std::vector<std::string> ids;
  FailureSignature signature;  // Of the commonest wording, which every other is like.
  Flakes flakes;
};

// Failures that name no error, or have no log, are grouped only within their job and step.
std::vector<LikeFailures> like_failures(const Flakes& flakes);

struct FlakeCause {
  const FailedJob* example = nullptr;  // The latest job with this cause; it has a diagnosis.
  Diagnosis diagnosis;
  std::size_t agreeing = 0;
  std::size_t diagnosed = 0;
};

// The commonest cause, with "unknown" only if there is no other.
std::optional<FlakeCause> cause_of(const Flakes& flakes);

struct FlakeCost {
  std::size_t failures = 0;  // One for each job and commit.
  std::size_t builds = 0;
  std::size_t reruns = 0;
  std::size_t green_at_first_rerun = 0;
  double waiting_seconds = 0;  // Jobs of one build wait together, so their overlap counts once.
  double compute_seconds = 0;
};

FlakeCost cost_of(const Flakes& flakes);

}  // namespace assay::flaky
