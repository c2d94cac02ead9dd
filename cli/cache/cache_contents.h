#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/cache/cache_files.h"
#include "support/io/cache_upkeep.h"

namespace assay::cli {

// The least that a prune removes: a few entries of a store, or the whole of another holding.
struct CacheLot {
  std::size_t holding = 0;
  CachePart part = CachePart::leftovers;
  std::string name;                  // Of the model, embedder, corpus, repository or batch.
  std::optional<std::string> owner;  // In its store; nothing for a whole holding.
  StoreMark mark;
  std::size_t entries = 1;
  std::size_t bytes = 0;
};

// The lots of one part and name, summed.
struct CacheShare {
  CachePart part = CachePart::leftovers;
  std::string name;
  std::size_t entries = 0;
  std::size_t bytes = 0;
  std::int64_t oldest = 0;
  std::int64_t newest = 0;
};

struct CacheContents {
  Path folder;
  std::int64_t now = 0;
  CacheFiles files;
  std::vector<CacheLot> lots;  // The oldest first.
};

CacheContents read_cache_contents(const Path& folder);

std::vector<CacheShare> shares_of(std::span<const CacheLot> lots);

// Of all that assay wrote, with the logs and free pages of its stores.
std::size_t bytes_on_disk(const CacheFiles& files);

// The member that names the owner of a part's entries from before stores recorded it.
inline std::string owner_key_of(CachePart part) {
  return part == CachePart::replies ? "model" : "";
}

}  // namespace assay::cli
