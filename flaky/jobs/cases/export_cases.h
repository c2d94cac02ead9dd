#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/case.h"
#include "flaky/jobs/scan.h"
#include "support/progress.h"

namespace assay::flaky {

constexpr int usual_min_reruns = 3;

struct CaseExportOptions {
  int min_reruns = usual_min_reruns;  // That all failed, for a failure to be real.
  bool include_never_rerun = false;   // Calls real what has fewer.
  bool include_without_log = false;
  bool unlabelled = false;          // In place of the others, the failures that no rerun settled.
  std::optional<std::int64_t> run;  // In place of the others, this run's failures, unlabelled.
  std::vector<std::string> clones;
};

struct FailuresLeftOut {
  std::size_t never_rerun = 0;
  std::size_t too_few_reruns = 0;
  std::size_t without_log = 0;
  std::size_t settled = 0;  // When only new failures are asked for.
};

struct ExportedCases {
  Corpus corpus;  // By time.
  FailuresLeftOut left_out;
  std::size_t assumed_real = 0;
  std::size_t with_change = 0;
};

// A case for each job that failed on a commit. The scans may overlap, and be of several
// repositories.
ExportedCases export_cases(std::vector<Scan> scans, const CaseExportOptions& options,
                           const Notify& notify, const Progress& progress);

}  // namespace assay::flaky
