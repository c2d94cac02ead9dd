#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/numerics/row_view.h"

namespace assay {

struct LogisticProblem {
  std::vector<RowView> rows;  // All dense, or all sparse.
  std::vector<std::uint32_t> classes;
  std::vector<double> weights;  // By row. Empty if they weigh alike.
  std::size_t columns = 0;
  std::size_t class_count = 0;
};

// `folds` is by row. Rows past its end are in no fold.
LogisticProblem without_fold(const LogisticProblem& problem, std::span<const std::uint32_t> folds,
                             std::uint32_t fold);

struct LogisticOptions {
  double c = 1;             // The weight of the summed loss against half the squared weights.
  double tolerance = 1e-6;  // On the largest entry of the gradient of objective / (c * rows).
  std::size_t threads = 0;
};

struct LogisticModel {
  DenseRows weights;  // A column a class; a row a feature, and then a row of intercepts.
  bool converged = false;

  std::vector<double> logits(RowView features) const;
};

// Multinomial logistic regression with an L2 penalty that spares the intercepts: scikit-learn's
// LogisticRegression. As there, two classes share one vector: that of class 0 stays at zero. It
// gives the same bits on any number of threads.
LogisticModel fit_logistic(const LogisticProblem& problem, const LogisticOptions& options);

}  // namespace assay
