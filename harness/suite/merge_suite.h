#pragma once

#include <optional>

#include "harness/compare/merge.h"
#include "harness/suite/suite.h"

namespace assay {

// Gathers the runs of a suite's shards in `out`, with the record that `eval` would have left there
// without `--shard`. Nothing if `paths` hold no shard of a suite.
std::optional<Results> merge_suite(const std::vector<std::string>& paths,
                                   const MergeOptions& options, const std::string& figure);

}  // namespace assay
