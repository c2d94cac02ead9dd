#pragma once

#include <cstdint>
#include <vector>

#include "classifiers/training_set.h"
#include "support/numerics/row_view.h"
#include "support/numerics/rows.h"

namespace assay {

// A logistic regression on the vector.
struct VectorModel {
  SparseRows weights;  // A row a column of the vector, a column a label.
  std::vector<float> intercepts;
  std::size_t unconverged = 0;  // Labels whose solver stopped short of its tolerance.

  std::vector<float> logits(RowView vector) const {
    std::vector<float> all = intercepts;
    vector.for_each(
        [&](std::size_t column, float value) { add_scaled(all, value, weights[column]); });
    return all;
  }

  std::vector<double> logits(RowView vector, const Numbers& shortlist) const {
    const std::vector<float> all = logits(vector);
    std::vector<double> wanted;
    for (const std::uint32_t label : shortlist) wanted.push_back(all[label]);
    return wanted;
  }
};

// Of all labels together. Each keeps its largest.
constexpr std::size_t most_regression_weights = 20'000'000;

}  // namespace assay
