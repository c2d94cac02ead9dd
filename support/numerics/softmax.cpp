#include "support/numerics/softmax.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/numerics/lbfgs.h"

namespace assay {
namespace {

struct Loss {
  double value = 0;
  double slope = 0;  // By the log of the temperature.
};

Loss loss_at(std::span<const LogitOutcome> outcomes, double temperature) {
  Loss loss;
  std::vector<double> chances;
  for (const auto& [logits, right, weight] : outcomes) {
    chances = logits;
    for (double& logit : chances) logit /= temperature;
    loss.value += weight * (softmax(chances) - logits[right] / temperature);
    const double expected = std::inner_product(chances.begin(), chances.end(), logits.begin(), 0.0);
    loss.slope += weight * (logits[right] - expected) / temperature;
  }
  return loss;
}

}  // namespace

double softmax(std::span<double> logits) {
  const double largest = std::ranges::max(logits);
  double sum = 0;
  for (double& logit : logits) {
    logit = std::exp(logit - largest);
    sum += logit;
  }
  for (double& logit : logits) logit /= sum;
  return largest + std::log(sum);
}

double to_residuals(std::span<double> logits, std::size_t right) {
  const double right_logit = logits[right];
  const double loss = softmax(logits) - right_logit;
  logits[right] -= 1;
  return loss;
}

double total_log_loss(std::span<const LogitOutcome> outcomes, double temperature) {
  return loss_at(outcomes, temperature).value;
}

double fit_temperature(std::span<const LogitOutcome> outcomes, double penalty) {
  const auto objective = [&](std::span<const double> point, std::span<double> gradient) {
    const double log_temperature = point[0];
    const Loss loss = loss_at(outcomes, std::exp(log_temperature));
    gradient[0] = loss.slope + penalty * log_temperature;
    return loss.value + penalty * log_temperature * log_temperature / 2;
  };
  const double tolerance = 1e-8 * static_cast<double>(outcomes.size());
  return std::exp(minimise(objective, {0}, {.tolerance = tolerance, .max_steps = 100}).point[0]);
}

}  // namespace assay
