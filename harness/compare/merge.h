#pragma once

#include <string>
#include <vector>

#include "harness/score/summary.h"

namespace assay {

struct MergeOptions {
  Path out;
  LoadOptions load;
  SummaryOptions summary;
};

// The rows of `shards` as one run with that record.
RunSummary store_together(RunRecord whole, const std::vector<RunSource>& shards,
                          const MergeOptions& options);

// Stores, for each classifier, the run that `eval` would have made without `--shard`. Nothing is
// written unless every shard of every classifier is sound.
std::vector<RunSummary> merge_shards(const std::vector<std::string>& paths,
                                     const MergeOptions& options);

}  // namespace assay
