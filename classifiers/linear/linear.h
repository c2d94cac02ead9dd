#pragma once

#include "classifiers/registry.h"

namespace assay {

// Logistic regression on a text's vector, and nothing else: the baseline that papers report.
Kind linear_kind();

}  // namespace assay
