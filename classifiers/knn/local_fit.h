#pragma once

#include <vector>

#include "classifiers/embedders/match.h"
#include "support/numerics/vectors.h"

namespace assay {

// By neighbour: its weight in a kernel ridge regression on the neighbours alone. Unlike in a vote,
// near copies share one weight, and a neighbour that lies behind a nearer one gets little.
std::vector<double> local_weights(const Vectors& stored, const Matches& neighbours,
                                  float unrelated);

}  // namespace assay
