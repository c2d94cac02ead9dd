#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classifiers/training_set.h"
#include "support/numerics/row_view.h"
#include "support/numerics/rows.h"

namespace assay {

// The training cases as vectors of one kind.
struct VectorView {
  std::size_t columns = 0;
  std::span<const RowView> cases;
  std::vector<RowView> labels;  // What is said of each label, as such a vector. May be empty.
};

struct OneLabelFit {
  SparseVector weights;
  double intercept = 0;
  bool converged = false;
  std::vector<float> held_out;  // By case: its logit from a regression that did not see its fold.
};

// The cases that have a label, against the rest. Of many others, only a sample and those that come
// near are learnt from, since the far ones would add next to nothing to the loss.
OneLabelFit fit_one_label(const VectorView& view, const Numbers& positives, const Numbers& folds,
                          double c, std::uint64_t seed);

}  // namespace assay
