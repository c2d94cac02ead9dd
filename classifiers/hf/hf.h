#pragma once

#include "classifiers/registry.h"

namespace assay {

// A sequence classifier that was fine-tuned with transformers, run in this process.
Kind hf_kind();

}  // namespace assay
