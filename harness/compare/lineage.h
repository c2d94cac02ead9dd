#pragma once

#include <string>
#include <vector>

#include "harness/compare/gate_checks.h"
#include "harness/compare/named_runs.h"

namespace assay {

// The earlier runs that a run answers to: its classifier's, and those of any that it replaced.
struct Lineage {
  std::vector<RunSource> runs;  // Oldest first.
  std::vector<std::string> replaced;
  std::vector<Path> copies;  // Of the run itself, in the history.
  std::string why_none;
  bool may_start = false;  // With no runs: whether leave to have no baseline holds.
};

bool lies_below(const Path& path, const Path& folder);

// Whether they have the same corpus, seed and draw.
bool in_one_cell(const RunSource& a, const RunSource& b);

// In `options.baseline`: a run, a file of several, or a folder of runs.
Lineage lineage_of(const LoadedRun& run, const NamedRuns& gated, const GateOptions& options);

}  // namespace assay
