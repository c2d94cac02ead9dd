#pragma once

#include "support/io/files.h"

namespace assay {

// A cache folder in the build tree, so that all tests share one download of a real model. It is
// an ASSAY_CACHE_DIR; tests that use it should leave the embedding cache off.
Path shared_model_cache();

// Tests of real models skip only when this is false, so that a broken download fails them.
bool hub_can_be_reached();

}  // namespace assay
