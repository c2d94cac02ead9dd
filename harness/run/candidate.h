#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "harness/run/experiment.h"

namespace assay {

// A classifier that is ready to be asked an experiment's questions.
struct Candidate {
  std::shared_ptr<Classifier> classifier;
  std::vector<Fold> folds;
  RunRecord record;
  std::size_t number = 0;  // Among the experiment's SPECs.
};

using TakeFault = std::function<void(const Spec& spec, const Error& fault)>;

// Sets every classifier up, so that a slip in the last SPEC shows before the first is paid for.
// With `take_fault`, one that cannot be set up does not stop the others.
std::vector<Candidate> set_up_candidates(Experiment& experiment, const Registry& registry,
                                         const TakeFault& take_fault = {});

// A run for each size and draw of the training cases, which are the same for every classifier. One
// that does not learn has a single run.
std::vector<Candidate> draws_of(Candidate candidate, const ExperimentOptions& options);

}  // namespace assay
