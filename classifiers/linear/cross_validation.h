#pragma once

#include <optional>
#include <vector>

#include "classifiers/training_set.h"
#include "support/numerics/logistic.h"
#include "support/numerics/softmax.h"

namespace assay {

// Of the solver, where C is chosen: a fifth of scikit-learn's.
inline constexpr double usual_tolerance = 2e-5;

struct Validated {
  double c = 1;
  std::vector<LogitOutcome> outcomes;  // Of the held-out cases.
};

// For the `given` C, else the one with the least log loss on held-out cases. With none of those it
// is scikit-learn's 1.
Validated cross_validate(const LogisticProblem& problem, const HoldOut& hold_out,
                         std::optional<double> given, std::size_t threads);

}  // namespace assay
