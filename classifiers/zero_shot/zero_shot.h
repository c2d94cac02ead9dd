#pragma once

#include "classifiers/registry.h"

namespace assay {

// Gives the label whose description or name is nearest to the text. It learns nothing.
Kind zero_shot_kind();

}  // namespace assay
