#pragma once

#include <vector>

#include "harness/run/candidate.h"
#include "harness/score/summary.h"

namespace assay {

// Trains the candidate anew on a half, a quarter and so on of each fold's training side, and scores
// the same cases. The smallest comes first, and the last is `whole`, the run itself.
std::vector<LearningPoint> learning_curve(const Candidate& candidate, const Figures& whole,
                                          const Context& context);

}  // namespace assay
