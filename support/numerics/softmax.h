#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace assay {

inline double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

// Turns logits into probabilities in place, and returns the log of the sum of their exponentials.
double softmax(std::span<double> logits);

// Turns logits into the gradient of the log loss by them, and returns that loss.
double to_residuals(std::span<double> logits, std::size_t right);

// Logits over some options, and the option that proved right.
struct LogitOutcome {
  std::vector<double> logits;
  std::size_t right = 0;
  double weight = 1;  // It counts as this many outcomes.
};

// The sum of -log(probability of the right option), with the logits divided by `temperature`.
double total_log_loss(std::span<const LogitOutcome> outcomes, double temperature = 1);

// The temperature T that minimises total_log_loss + penalty * log(T)^2 / 2. The penalty keeps a
// few outcomes that are all right from driving T to 0.
double fit_temperature(std::span<const LogitOutcome> outcomes, double penalty = 0);

}  // namespace assay
