#include "support/numerics/choices.h"

#include <Eigen/Core>

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/numerics/lbfgs.h"
#include "support/numerics/softmax.h"

namespace assay {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Map<const Matrix>;
using Eigen::VectorXd;

MatrixView view(const DenseRows& rows) {
  return Matrix::Map(rows.values.data(), rows.size(), rows.columns);
}

}  // namespace

std::vector<double> fit_choices(std::span<const Choice> choices, const ChoiceOptions& options) {
  if (choices.empty()) return options.prior;
  const std::size_t width = options.prior.size();
  DenseRows stacked{.columns = width};
  for (const Choice& choice : choices) {
    const std::vector<double>& values = choice.options.values;
    stacked.values.insert(stacked.values.end(), values.begin(), values.end());
  }
  // Column by column, the two products run along long stretches of memory.
  const Eigen::MatrixXd features = view(stacked);
  const auto count = static_cast<double>(choices.size());
  VectorXd logits(features.rows());
  const auto objective = [&](std::span<const double> point, std::span<double> gradient) {
    const auto weights = VectorXd::Map(point.data(), width);
    const VectorXd drift = weights - VectorXd::Map(options.prior.data(), width);
    logits.noalias() = features * weights;
    double loss = options.penalty * drift.squaredNorm() / 2;
    double* next = logits.data();
    for (const Choice& choice : choices) {
      const std::span<double> residuals(next, choice.options.size());
      loss += choice.weight * to_residuals(residuals, choice.right);
      for (double& residual : residuals) residual *= choice.weight;
      next += residuals.size();
    }
    VectorXd::Map(gradient.data(), width) =
        (features.transpose() * logits + options.penalty * drift) / count;
    return loss / count;
  };
  return minimise(objective, options.prior, {.tolerance = options.tolerance, .memory = 20}).point;
}

std::vector<double> option_logits(const DenseRows& options, std::span<const double> weights) {
  std::vector<double> logits(options.size());
  for (std::size_t row = 0; row < logits.size(); ++row) {
    logits[row] = std::inner_product(weights.begin(), weights.end(), options[row].begin(), 0.0);
  }
  return logits;
}

}  // namespace assay
