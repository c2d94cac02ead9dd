#pragma once

#include <cstddef>
#include <memory>

#include "classifiers/embedders/embedder.h"

namespace assay {

// `embedder`, asked only for texts that neither this process nor the cache on disk has seen. It is
// given about `step_bytes` of text at a time, and an interrupted run keeps each step.
std::unique_ptr<Embedder> with_cache(std::unique_ptr<Embedder> embedder, std::size_t step_bytes,
                                     const Context& context, const std::string& name);

}  // namespace assay
