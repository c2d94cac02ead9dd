#include "support/numerics/lbfgs.h"

#include <Eigen/Core>

#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include "support/interrupt.h"

namespace assay {
namespace {

using Eigen::VectorXd;

struct Sample {
  VectorXd point;
  VectorXd gradient;
  double value = 0;
};

// One past step, and how the gradient changed along it.
struct Correction {
  VectorXd step;
  VectorXd change;
  double curvature = 0;
};

void evaluate(const Objective& objective, Sample& at) {
  const auto size = static_cast<std::size_t>(at.point.size());
  at.gradient.setZero(at.point.size());
  at.value = objective({at.point.data(), size}, {at.gradient.data(), size});
}

// The two-loop recursion.
void find_descent(const VectorXd& gradient, const std::deque<Correction>& history,
                  VectorXd& direction) {
  direction = -gradient;
  if (history.empty()) return direction.normalize();
  std::vector<double> shares(history.size());
  for (std::size_t age = history.size(); age-- > 0;) {
    shares[age] = history[age].step.dot(direction) / history[age].curvature;
    direction -= shares[age] * history[age].change;
  }
  direction *= history.back().curvature / history.back().change.squaredNorm();
  for (std::size_t age = 0; age < history.size(); ++age) {
    const double undone = history[age].change.dot(direction) / history[age].curvature;
    direction += (shares[age] - undone) * history[age].step;
  }
}

bool search_line(const Objective& objective, const Sample& from, const VectorXd& direction,
                 double noise, Sample& to) {
  const double first_slope = from.gradient.dot(direction);
  double too_short = 0;
  std::optional<double> too_long;
  double length = 1;
  for (int trial = 0; trial < 60; ++trial) {
    to.point = from.point + length * direction;
    evaluate(objective, to);
    const double slope = to.gradient.dot(direction);
    // Near the minimum rounding hides the fall in value, but the slope still shows it.
    const bool level = to.value <= from.value + noise * std::abs(from.value);
    const bool fell = to.value < from.value + 1e-4 * length * first_slope ||
                      (level && slope <= -0.8 * first_slope);
    if (!fell || !std::isfinite(slope)) {
      too_long = length;
    } else if (slope < 0.9 * first_slope) {
      too_short = length;
    } else {
      return true;
    }
    length = too_long ? (too_short + *too_long) / 2 : length * 4;
  }
  return false;
}

}  // namespace

Minimum minimise(const Objective& objective, std::vector<double> start,
                 const LbfgsOptions& options) {
  Sample at{.point = VectorXd::Map(start.data(), start.size())};
  evaluate(objective, at);
  // These keep their memory from step to step, since the vectors may be huge.
  Sample next;
  VectorXd direction;
  Correction latest;
  const auto converged = [&] { return (at.gradient.array().abs() <= options.tolerance).all(); };
  std::deque<Correction> history;
  std::size_t steps = 0;
  for (; steps < options.max_steps && !converged(); ++steps) {
    check_interrupt();
    find_descent(at.gradient, history, direction);
    if (!search_line(objective, at, direction, options.noise, next)) {
      if (history.empty()) break;
      history.clear();
      continue;
    }
    latest.step = next.point - at.point;
    latest.change = next.gradient - at.gradient;
    latest.curvature = latest.step.dot(latest.change);
    if (latest.curvature > 0) history.push_back(std::exchange(latest, {}));
    if (history.size() > options.memory) {
      latest = std::move(history.front());
      history.pop_front();
    }
    std::swap(at, next);
  }
  VectorXd::Map(start.data(), start.size()) = at.point;
  return {.point = std::move(start), .value = at.value, .steps = steps, .converged = converged()};
}

}  // namespace assay
