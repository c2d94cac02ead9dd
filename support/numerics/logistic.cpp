#include "support/numerics/logistic.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/numerics/kernels/kernels.h"
#include "support/numerics/lbfgs.h"
#include "support/numerics/softmax.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t rows_a_block = 128;
constexpr std::size_t columns_a_block = 96;
constexpr std::size_t many_weights = 200'000;

void add_scaled_row(PanelRow& sums, float factor, const PanelRow& row) {
  for (std::size_t at = 0; at < panel_width; ++at) sums.column[at] += factor * row.column[at];
}

// The objective and its gradient. The two products are in float32, a panel of classes at a time.
// Dense rows are centred, which moves only the intercepts and saves most of the steps.
class LogisticLoss {
 public:
  LogisticLoss(const LogisticProblem& problem, const LogisticOptions& options)
      : problem_(problem),
        options_(options),
        rows_(problem.rows.size()),
        columns_(problem.columns),
        classes_(problem.class_count),
        panels_(panels_for(classes_)),
        weights_(panels_ * columns_),
        scores_(panels_ * rows_) {
    if (problem.rows.empty() || problem.rows.front().dense().empty()) return;
    centre_.resize(columns_);
    for (const RowView row : problem.rows) row.add_to(centre_, 1 / static_cast<float>(rows_));
    for (const RowView row : problem.rows) {
      std::ranges::transform(row.dense(), centre_, std::back_inserter(dense_), std::minus());
    }
  }

  void undo_centring(std::span<double> point) const {
    for (std::size_t at = 0; at < centre_.size() * classes_; ++at) {
      point.last(classes_)[at % classes_] -= centre_[at / classes_] * point[at];
    }
  }

  double operator()(std::span<const double> point, std::span<double> gradient) {
    double loss = 0;
    for_each_weight([&](std::size_t at, float& weight) {
      weight = static_cast<float>(point[at]);
      loss += point[at] * point[at];
    });
    loss /= 2 * options_.c;
    multiply_by_weights();
    loss += take_residuals(point.last(classes_), gradient.last(classes_));
    multiply_by_residuals();
    for_each_weight(
        [&](std::size_t at, float slope) { gradient[at] = slope + point[at] / options_.c; });
    const double share = 1 / static_cast<double>(std::max<std::size_t>(rows_, 1));
    for (double& slope : gradient) slope *= share;
    for (std::size_t at = 0; at < gradient.size() && classes_ == 2; at += 2) gradient[at] = 0;
    return loss * share;
  }

 private:
  void for_each_weight(const auto& visit) {
    for (std::size_t column = 0; column < columns_; ++column) {
      for (std::size_t at = 0; at < classes_; ++at) {
        visit(column * classes_ + at,
              weights_[at / panel_width * columns_ + column].column[at % panel_width]);
      }
    }
  }

  void in_blocks(std::size_t count, std::size_t block, const auto& work) const {
    parallel_for((count + block - 1) / block, options_.threads,
                 [&](std::size_t at) { work(at * block, std::min(block, count - at * block)); });
  }

  void multiply_by_weights() {
    if (dense_.empty()) {
      parallel_for(panels_, options_.threads, [&](std::size_t panel) {
        for (std::size_t row = 0; row < rows_; ++row) {
          PanelRow sums{};
          problem_.rows[row].for_each([&](std::size_t column, float value) {
            add_scaled_row(sums, value, weights_[panel * columns_ + column]);
          });
          scores_[panel * rows_ + row] = sums;
        }
      });
      return;
    }
    in_blocks(rows_, rows_a_block, [&](std::size_t first, std::size_t count) {
      for (std::size_t panel = 0; panel < panels_; ++panel) {
        kernels_.multiply({&dense_[first * columns_], count, columns_, columns_, 1,
                           &weights_[panel * columns_], &scores_[panel * rows_ + first]});
      }
    });
  }

  // Turns the scores into residuals, and returns the loss.
  double take_residuals(std::span<const double> intercepts, std::span<double> slopes) {
    std::vector<std::vector<double>> sums(rows_ / rows_a_block + 1);  // The slopes, then the loss.
    in_blocks(rows_, rows_a_block, [&](std::size_t first, std::size_t count) {
      std::vector<double>& own = sums[first / rows_a_block];
      own.resize(classes_ + 1);
      std::vector<double> logits(classes_);
      for (std::size_t row = first; row < first + count; ++row) {
        const auto score = [&](std::size_t at) -> float& {
          return scores_[at / panel_width * rows_ + row].column[at % panel_width];
        };
        const double weight = problem_.weights.empty() ? 1 : problem_.weights[row];
        for (std::size_t at = 0; at < classes_; ++at) logits[at] = score(at) + intercepts[at];
        own.back() += weight * to_residuals(logits, problem_.classes[row]);
        for (std::size_t at = 0; at < classes_; ++at) {
          own[at] += weight * logits[at];
          // Subnormal numbers are slow.
          score(at) = std::abs(logits[at]) < 1e-20 ? 0 : static_cast<float>(weight * logits[at]);
        }
      }
    });
    std::vector<double> total(classes_ + 1);
    for (const std::vector<double>& own : sums) {
      std::transform(own.begin(), own.end(), total.begin(), total.begin(), std::plus());
    }
    std::copy_n(total.begin(), classes_, slopes.begin());
    return total.back();
  }

  // The product takes the weights' place.
  void multiply_by_residuals() {
    std::ranges::fill(weights_, PanelRow{});
    if (dense_.empty()) {
      parallel_for(panels_, options_.threads, [&](std::size_t panel) {
        for (std::size_t row = 0; row < rows_; ++row) {
          const PanelRow residuals = scores_[panel * rows_ + row];
          problem_.rows[row].for_each([&](std::size_t column, float value) {
            add_scaled_row(weights_[panel * columns_ + column], value, residuals);
          });
        }
      });
      return;
    }
    in_blocks(columns_, columns_a_block, [&](std::size_t first, std::size_t count) {
      std::vector<PanelRow> part(count);
      for (std::size_t row = 0; row < rows_; row += rows_a_block) {
        for (std::size_t panel = 0; panel < panels_; ++panel) {
          kernels_.multiply({&dense_[row * columns_ + first], count,
                             std::min(rows_a_block, rows_ - row), 1, columns_,
                             &scores_[panel * rows_ + row], part.data()});
          for (std::size_t at = 0; at < count; ++at) {
            add_scaled_row(weights_[panel * columns_ + first + at], 1, part[at]);
          }
        }
      }
    });
  }

  const LogisticProblem& problem_;
  const LogisticOptions& options_;
  const Kernels& kernels_ = fastest_kernels(Precision::eight_bits);  // The same bits everywhere.
  std::size_t rows_;
  std::size_t columns_;
  std::size_t classes_;
  std::size_t panels_;
  std::vector<float> centre_;
  std::vector<float> dense_;       // Empty for sparse rows.
  std::vector<PanelRow> weights_;  // By panel and column.
  std::vector<PanelRow> scores_;   // By panel and row.
};

}  // namespace

LogisticProblem without_fold(const LogisticProblem& problem, std::span<const std::uint32_t> folds,
                             std::uint32_t fold) {
  LogisticProblem rest{.columns = problem.columns, .class_count = problem.class_count};
  for (std::size_t at = 0; at < problem.rows.size(); ++at) {
    if (at < folds.size() && folds[at] == fold) continue;
    rest.rows.push_back(problem.rows[at]);
    rest.classes.push_back(problem.classes[at]);
    if (!problem.weights.empty()) rest.weights.push_back(problem.weights[at]);
  }
  return rest;
}

std::vector<double> LogisticModel::logits(RowView features) const {
  const std::span<const double> intercepts = weights[weights.size() - 1];
  std::vector<double> sums(intercepts.begin(), intercepts.end());
  features.for_each([&](std::size_t column, float value) {
    const std::span<const double> row = weights[column];
    for (std::size_t at = 0; at < row.size(); ++at) sums[at] += value * row[at];
  });
  return sums;
}

LogisticModel fit_logistic(const LogisticProblem& problem, const LogisticOptions& options) {
  const std::size_t size = (problem.columns + 1) * problem.class_count;
  const std::size_t memory = size > many_weights ? 4 : 10;
  LogisticLoss loss(problem, options);
  Minimum best = minimise(std::ref(loss), std::vector<double>(size),
                          {.tolerance = options.tolerance, .memory = memory, .noise = 1e-7});
  loss.undo_centring(best.point);
  return {{problem.class_count, std::move(best.point)}, best.converged};
}

}  // namespace assay
