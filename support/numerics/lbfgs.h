#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace assay {

// Returns the value at `point`, and fills `gradient`, which has the same size.
using Objective = std::function<double(std::span<const double> point, std::span<double> gradient)>;

struct LbfgsOptions {
  double tolerance = 1e-6;  // On the largest entry of the gradient.
  std::size_t max_steps = 1000;
  std::size_t memory = 10;  // Past steps kept to estimate the curvature.
  double noise = 1e-13;     // The share of the objective's value that rounding may move it by.
};

struct Minimum {
  std::vector<double> point;
  double value = 0;
  std::size_t steps = 0;
  bool converged = false;  // Whether the tolerance was met. If not, `point` is the best found.
};

// Limited-memory BFGS with a line search for the weak Wolfe conditions.
Minimum minimise(const Objective& objective, std::vector<double> start,
                 const LbfgsOptions& options = {});

}  // namespace assay
