#pragma once

#include <vector>

#include "harness/doctor/checkup.h"
#include "support/files.h"

namespace assay {

// The models, corpora and stores in the cache folder. It reads, and creates nothing.
std::vector<Observation> observe_cache(const Path& folder);

}  // namespace assay
