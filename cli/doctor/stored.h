#pragma once

#include <vector>

#include "cli/doctor/checkup.h"
#include "support/io/files.h"

namespace assay::cli {

// The models, corpora and stores in the cache folder. It reads, and creates nothing.
std::vector<Observation> observe_cache(const Path& folder);

}  // namespace assay::cli
