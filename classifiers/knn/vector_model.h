#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classifiers/label_regressions.h"
#include "classifiers/training_set.h"
#include "support/numerics/row_view.h"

namespace assay {

struct VectorProblem {
  std::size_t label_count = 0;
  std::size_t columns = 0;
  // These three have a row for each case, and then any that stand for the labels' own texts.
  std::vector<RowView> vectors;
  Numbers labels;
  std::vector<Numbers> shortlists;
  double c = 0;
  std::uint64_t seed = 0;
  std::size_t threads = 0;
};

// By held-out case, then by shortlisted label.
using HeldOutLogits = std::vector<std::vector<double>>;

struct VectorFit {
  VectorModel model;
  HeldOutLogits held_out;  // From models that did not see the case's fold.
  double c = 0;
};

// Dense vectors and a moderate number of labels get one multinomial regression. Else each label has
// its own, against the cases that shortlist it, so that the work does not grow with their number.
// C is lowered where the regression overfits, as it does on noisy labels.
VectorFit fit_vector_model(VectorProblem problem, const HoldOut& hold_out, bool may_lower_c);

}  // namespace assay
