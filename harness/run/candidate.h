#pragma once

#include <memory>
#include <vector>

#include "harness/run/experiment.h"

namespace assay {

// A classifier that is ready to be asked an experiment's questions.
struct Entrant {
  std::unique_ptr<Classifier> classifier;
  std::vector<Fold> folds;
  RunRecord record;
};

// Sets every classifier up, so that a slip in the last SPEC shows before the first is paid for.
// With no `specs`, it takes those that need no service and apply to the task.
std::vector<Entrant> enter(Experiment& experiment, std::vector<Spec> specs,
                           const Registry& registry);

}  // namespace assay
