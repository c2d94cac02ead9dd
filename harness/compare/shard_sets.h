#pragma once

#include <string>
#include <vector>

#include "harness/score/summary.h"

namespace assay {

// Every shard of one run, in order: each finished, each once, and all made alike.
using ShardSet = std::vector<RunSource>;

// One set a classifier, from shards' folders and folders of them. Refuses anything less.
std::vector<ShardSet> find_shard_sets(const std::vector<std::string>& paths, const Notify& notify);

}  // namespace assay
