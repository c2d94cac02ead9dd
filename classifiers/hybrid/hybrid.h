#pragma once

#include "classifiers/registry.h"

namespace assay {

// The task's rules and knn, each weighing the other's answer.
Kind hybrid_kind();

}  // namespace assay
