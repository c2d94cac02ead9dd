#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flaky/jobs/digest/flaky_report.h"

namespace assay::flaky {

// A failure that is asked about. Any of its fields may be unknown.
struct NewFailure {
  std::string source;  // A log's file, or the job's name.
  std::string workflow;
  std::string job;
  std::string url;
  std::optional<std::string> excerpt;
};

struct FlakeMatch {
  NewFailure failure;
  bool names_an_error = false;
  std::optional<FlakeGroup> flake;  // The flaky group whose error it has.
  std::size_t stayed_red = 0;       // Times that this error was rerun and never passed.
  std::size_t flakes_of_job = 0;    // With any error.
};

// It points into the scan.
struct KnownFlakes {
  ScanSummary scan;
  std::vector<FlakeMatch> failures;

  std::size_t matches() const;
};

// A job's name is never enough for a match, nor is a log that names no error.
KnownFlakes known_flakes(const Scan& scan, const std::vector<NewFailure>& failures);

}  // namespace assay::flaky
