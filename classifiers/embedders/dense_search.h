#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classifiers/embedders/match.h"
#include "support/numerics/vectors.h"

namespace assay {

struct DenseSearchOptions {
  std::size_t count = 10;
  std::span<const std::span<const std::uint32_t>> barred;  // By query, if any: rows not to match.
  std::size_t threads = 0;
};

// For each query, exactly the stored rows with the largest dot products.
std::vector<Matches> search_dense(const Vectors& stored, const Vectors& queries,
                                  const DenseSearchOptions& options);

}  // namespace assay
