#pragma once

#include <memory>
#include <vector>

#include "harness/run/experiment.h"

namespace assay {

// A classifier that is ready to be asked an experiment's questions.
struct Candidate {
  std::unique_ptr<Classifier> classifier;
  std::vector<Fold> folds;
  RunRecord record;
};

// Sets every classifier up, so that a slip in the last SPEC shows before the first is paid for.
std::vector<Candidate> set_up_candidates(Experiment& experiment, const Registry& registry);

}  // namespace assay
