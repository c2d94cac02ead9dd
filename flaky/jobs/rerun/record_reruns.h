#pragma once

#include <span>

#include "flaky/jobs/commit_findings.h"

namespace assay::flaky {

// Brings a scan's jobs, builds and costs up to date with the runs of one workflow on one commit,
// each with its history. Logs and diagnoses stay.
void record_reruns(Scan& scan, std::span<const ScannedRun> runs);

// The scan's record of the job that had these tries, and may have gained more. Null if it has none.
FailedJob* job_in(Scan& scan, const FailedJob& like);

}  // namespace assay::flaky
