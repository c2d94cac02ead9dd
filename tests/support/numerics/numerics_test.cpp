#include <gmock/gmock.h>

#include <cmath>

#include "support/numerics/choices.h"
#include "support/numerics/dual_logistic.h"
#include "support/numerics/lbfgs.h"
#include "support/numerics/logistic.h"
#include "support/numerics/softmax.h"
#include "support/numerics/vectors.h"
#include "tests/support/numerics/logistic_reference.h"

namespace assay {
namespace {

auto near(const std::vector<double>& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-4), expected);
}

DenseRows dense_features() { return {reference::columns, reference::features}; }

SparseRows sparse_features() {
  const DenseRows dense = dense_features();
  SparseRows sparse{dense.columns, std::vector<SparseVector>(dense.size())};
  for (std::size_t row = 0; row < dense.size(); ++row) {
    for (std::uint32_t column = 0; column < dense.columns; ++column) {
      const auto value = static_cast<float>(dense[row][column]);
      if (value != 0) sparse.rows[row].push_back({column, value});
    }
  }
  return sparse;
}

double rosenbrock(std::span<const double> at, std::span<double> gradient) {
  const double off_floor = at[1] - at[0] * at[0];
  gradient[0] = -400 * at[0] * off_floor - 2 * (1 - at[0]);
  gradient[1] = 200 * off_floor;
  return 100 * off_floor * off_floor + (1 - at[0]) * (1 - at[0]);
}

TEST(Lbfgs, FollowsRosenbrocksValleyFromAnyStart) {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const Minimum found = minimise(rosenbrock, {3 * random.normal(), 3 * random.normal()});
    EXPECT_TRUE(found.converged);
    EXPECT_THAT(found.point, near({1, 1}));
    EXPECT_LT(found.steps, 150);
  }
}

TEST(Lbfgs, SaysWhenItRanOutOfSteps) {
  EXPECT_FALSE(minimise(rosenbrock, {-1.2, 1}, {.max_steps = 3}).converged);
}

TEST(Lbfgs, BacksAwayFromWhereTheValueIsUndefined) {
  const auto barrier = [](std::span<const double> at, std::span<double> gradient) {
    gradient[0] = 100 - 1 / at[0];
    return 100 * at[0] - std::log(at[0]);
  };
  EXPECT_THAT(minimise(barrier, {0.5}).point, near({0.01}));
}

LogisticModel fitted(const std::vector<std::uint32_t>& classes, std::size_t count, bool is_dense) {
  const SparseRows sparse = sparse_features();
  const Vectors dense{reference::columns, {reference::features.begin(), reference::features.end()}};
  LogisticProblem problem{.classes = classes, .columns = reference::columns, .class_count = count};
  for (std::size_t row = 0; row < classes.size(); ++row) {
    problem.rows.push_back(is_dense ? RowView(dense[row]) : RowView(sparse[row]));
  }
  return fit_logistic(problem, {.c = reference::c, .tolerance = 1e-7});
}

TEST(Logistic, MatchesScikitLearnOnDenseAndSparseFeatures) {
  std::vector<double> expected = reference::three_class_weights;
  std::ranges::copy(reference::three_class_intercepts, std::back_inserter(expected));
  for (const bool is_dense : {true, false}) {
    const LogisticModel model = fitted(reference::classes, 3, is_dense);
    EXPECT_TRUE(model.converged);
    EXPECT_THAT(model.weights.values, near(expected));
  }
}

TEST(Logistic, MatchesScikitLearnOnTwoClasses) {
  std::vector<std::uint32_t> classes = reference::classes;
  for (std::uint32_t& one : classes) one = one == 0 ? 1 : 0;
  const LogisticModel model = fitted(classes, 2, true);
  std::vector<double> found;
  for (std::size_t row = 0; row <= reference::columns; ++row) {
    EXPECT_EQ(model.weights[row][0], 0);
    found.push_back(model.weights[row][1]);
  }
  EXPECT_THAT(found, near(reference::two_class_weights_and_intercept));
}

TEST(DualLogistic, MatchesLiblinearFromAnyEarlierSolution) {
  const SparseRows features = sparse_features();
  for (const double earlier_c : {0.1, 1000.0}) {
    DualLogistic regression(features.columns, 1, 0);
    for (std::size_t row = 0; row < features.size(); ++row) {
      regression.add(features[row], reference::classes[row] == 0);
    }
    regression.solve(earlier_c, 0.01);
    EXPECT_TRUE(regression.solve(reference::c, 1e-11, 10'000));
    std::vector<double> found;
    for (const SparseEntry& weight : regression.weights()) found.push_back(weight.value);
    found.push_back(regression.intercept());
    EXPECT_THAT(found, near(reference::liblinear_weights_and_intercept));
  }
}

TEST(Choices, MatchSciPyAndFallBackOnThePrior) {
  std::vector<Choice> choices;
  for (std::size_t row = 0; row < reference::classes.size(); row += 3) {
    const auto first = reference::features.begin() + row * reference::columns;
    choices.push_back(
        {{reference::columns, {first, first + 3 * reference::columns}}, reference::classes[row]});
  }
  const ChoiceOptions options{.prior = {1, 1, 1, 1}, .penalty = 2};
  EXPECT_THAT(fit_choices(choices, options), near(reference::choice_weights));
  EXPECT_EQ(fit_choices({}, options), options.prior);
}

TEST(Temperature, MatchesSciPy) {
  const DenseRows features = dense_features();
  std::vector<LogitOutcome> outcomes(features.size());
  for (std::size_t row = 0; row < features.size(); ++row) {
    outcomes[row] = {{features[row].begin(), features[row].begin() + 3}, reference::classes[row]};
  }
  EXPECT_NEAR(fit_temperature(outcomes), reference::temperature, 1e-4);
}

TEST(Temperature, ThePenaltyKeepsOneRightAnswerFromMeaningCertainty) {
  const std::vector<LogitOutcome> outcomes{{{1, 0}, 0}};
  EXPECT_LT(fit_temperature(outcomes), 0.1);
  EXPECT_GT(fit_temperature(outcomes, 4), 0.9);
}

TEST(Softmax, SurvivesHugeLogits) {
  std::vector<double> logits{1000, 1000 + std::log(3), -1000};
  EXPECT_NEAR(softmax(logits), 1000 + std::log(4), 1e-9);
  EXPECT_THAT(logits, near({0.25, 0.75, 0}));
}

}  // namespace
}  // namespace assay
