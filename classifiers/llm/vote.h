#pragma once

#include <vector>

#include "classifiers/verdict.h"

namespace assay {

// The label that most samples give, with their share of all samples as its confidence. Among
// equals the earliest wins. The quotes and the explanation are those of its first sample.
// Of sets, each label that most samples give.
Verdict vote(const std::vector<Verdict>& samples);

}  // namespace assay
