#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/cache/cache_contents.h"

namespace assay::cli {

// `parts` and `models` choose what may go. Of that, what is too old goes, and then the oldest
// until the rest fits; with neither bound, all of it. The notes of batches go only if named.
struct PruneOptions {
  std::vector<CachePart> parts;
  std::vector<std::string> models;
  std::optional<double> older_than_seconds;
  std::optional<std::size_t> max_bytes;
  bool all = false;
  bool dry_run = false;
};

struct Pruned {
  Path folder;
  std::int64_t now = 0;
  bool dry_run = false;
  std::vector<CacheShare> removed;
  std::map<Path, std::string> kept;  // What would have gone, and why it did not.
  std::size_t bytes_before = 0;
  std::size_t bytes_after = 0;  // In a dry run, an estimate.
  std::vector<Error> faults;    // One thing that cannot be removed does not save the rest.
};

// Refuses options that name nothing to remove.
Pruned prune_cache(const Path& folder, const PruneOptions& options, const Notify& notify);

}  // namespace assay::cli
