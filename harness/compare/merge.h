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

// Stores, for each classifier, the run that `eval` would have made without `--shard`. Nothing is
// written unless every shard of every classifier is sound.
std::vector<RunSummary> merge_shards(const std::vector<std::string>& paths,
                                     const MergeOptions& options);

}  // namespace assay
