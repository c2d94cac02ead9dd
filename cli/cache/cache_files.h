#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay::cli {

enum class CachePart {
  replies,
  embeddings,
  models,
  corpora,
  datasets,
  github,
  batches,
  digests,
  leftovers
};

constexpr std::array cache_part_names{"replies", "embeddings", "models",  "corpora",  "datasets",
                                      "github",  "batches",    "digests", "leftovers"};

inline const char* name_of(CachePart part) {
  return cache_part_names.at(static_cast<std::size_t>(part));
}

// One thing that assay wrote: a store of entries, a model, a corpus, a batch's note or a leftover.
struct CacheHolding {
  CachePart part = CachePart::leftovers;
  std::string name;
  Path path;                // A store's file, or the folder of a model or a corpus.
  std::vector<Path> files;  // In the order in which they can be removed.
  std::size_t bytes = 0;
  std::int64_t time = 0;  // Of the last write.
  bool is_store = false;
  std::string kept_because;  // Empty if it may be pruned.
};

struct CacheFiles {
  std::vector<CacheHolding> holdings;
  std::vector<Path> foreign;  // Links, and whatever else assay did not write.
};

// Goes by names, manifests and receipts. It opens no store, follows no link and creates nothing.
CacheFiles find_cache_files(const Path& folder);

}  // namespace assay::cli
