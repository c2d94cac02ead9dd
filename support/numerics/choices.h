#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "support/numerics/rows.h"

namespace assay {

// Rows of features, one an option, of which one was right.
struct Choice {
  DenseRows options;
  std::size_t right = 0;
  double weight = 1;  // It counts as this many choices.
};

struct ChoiceOptions {
  std::vector<double> prior;  // The weights that the penalty pulls towards.
  double penalty = 1;         // Times half the squared distance, against the summed loss.
  double tolerance = 1e-8;    // On the largest entry of the gradient of objective / choices.
};

// Conditional logistic regression: one weight a feature, shared by all options, so that its size
// does not grow with their number. With no choices it returns the prior.
std::vector<double> fit_choices(std::span<const Choice> choices, const ChoiceOptions& options);

std::vector<double> option_logits(const DenseRows& options, std::span<const double> weights);

}  // namespace assay
