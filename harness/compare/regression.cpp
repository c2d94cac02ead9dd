#include "harness/compare/regression.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/metrics/confusion.h"

namespace assay {
namespace {

using Kind = RegressionTest::Kind;

// Of alpha.
constexpr double share_for_leader = 0.5;
constexpr double share_for_labels = 0.4;
constexpr double share_for_brier = 0.1;

constexpr double usual_power = 0.8;

RegressionTest figure_test(const Figure& figure, const PairedDifference& gain, double alpha) {
  const double p_value = gain.p_worse();
  return {.difference = figure.merit(gain.mean()),
          .p_value = p_value,
          .failed = p_value <= alpha,
          .figure = &figure};
}

void add_failed_labels(const Pairing& pairing, double alpha, std::vector<RegressionTest>& tests) {
  std::vector<PairedDifference> parts = recall_differences(pairing);
  const std::size_t classes = parts.size();
  const std::array<Margins, 2> both = margins_of(pairing);
  const Margins& a = both[0];
  const Margins& b = both[1];
  if (pairing.knows_mistakes) {
    // An answer that is never the gold label, such as "unsure", has no precision to lose.
    for (LabelId label = 0; const PairedDifference& part : false_positives(pairing))
      parts.push_back(a.gold[label++] > 0 ? part : PairedDifference());
  }
  const std::vector<double> p_values = tarone(parts, alpha);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (p_values[at] > alpha) continue;
    const LabelId label = at % classes;
    const std::string& name = pairing.classes().names()[label];
    if (at < classes) {
      tests.push_back({Kind::recall, name, parts[at].estimate().value, p_values[at], true});
    } else if (f1(b, label) <= f1(a, label)) {
      // A label that is found at last also gets some false positives, and that is no damage.
      const auto precision = [&](const Margins& run) {
        return ratio_or_zero(run.right[label], run.predicted[label]);
      };
      tests.push_back({Kind::precision,
                       name,
                       precision(b) - precision(a),
                       p_values[at],
                       true,
                       {a.predicted[label] - a.right[label], b.predicted[label] - b.right[label]}});
    }
  }
}

// The sign of each unit's rise is taken as a coin's toss, in the normal approximation.
RegressionTest brier_test(const Pairing& pairing, double alpha) {
  double before = 0;
  double total = 0;
  double squares = 0;
  double of_unit = 0;
  for (std::size_t at = 0; at < pairing.rows.size(); ++at) {
    const auto [a, b] = pairing.rows[at].brier;
    before += pairing.rows[at].weight * a;
    of_unit += pairing.rows[at].weight * (b - a);
    if (at + 1 < pairing.rows.size() && pairing.rows[at + 1].unit == pairing.rows[at].unit)
      continue;
    total += of_unit;
    squares += of_unit * of_unit;
    of_unit = 0;
  }
  const double rise = ratio_or_zero(total, pairing.rows.size());
  const double p_value = std::erfc(ratio_or_zero(total, std::sqrt(2 * squares))) / 2;
  // Confidences that all move by a hair are significant, and no damage.
  const double least_rise =
      std::clamp(0.1 * ratio_or_zero(before, pairing.rows.size()), 0.002, 0.01);
  // A classifier that goes from mostly wrong to half right has a higher score, however calibrated.
  const bool matters = rise >= least_rise && rise > pairing.overall.estimate().value;
  return {Kind::brier, "", rise, p_value, matters && p_value <= alpha};
}

// Even with no noise, enough units must break for p to be small. This is the mean of a Poisson
// count that gets that far often enough: 7.9, to reach six.
double units_that_must_break(double alpha) {
  return boost::math::gamma_p_inv(std::ceil(-std::log2(alpha * share_for_leader)), usual_power);
}

}  // namespace

std::string RegressionTest::name() const {
  if (figure != nullptr) return std::string(figure->name);
  return std::array{"", "recall:", "precision:", "brier"}.at(static_cast<std::size_t>(kind)) +
         label;
}

std::string RegressionTest::finding() const {
  const std::string p = fmt::format("(one-sided p {:.2g})", p_value);
  if (kind == Kind::brier)
    return fmt::format("the confidences got worse: the Brier score rose by {:.3f} {}", difference,
                       p);
  if (kind == Kind::precision) {
    return fmt::format(
        "the false positives of {} rose from {:.0f} to {:.0f} {}, and its precision moved by "
        "{:+.1f} "
        "points",
        label, false_positives[0], false_positives[1], p, 100 * difference);
  }
  const std::string subject =
      figure != nullptr ? std::string(figure->title) : "the recall of " + label;
  if (difference == 0) return subject + " is unchanged";
  const Figure& measure = figure != nullptr ? *figure : leading_figure(single_task);
  return fmt::format("{} {} by {} {}", subject, difference < 0 ? "fell" : "rose",
                     measure.describe_gap(std::abs(difference)), p);
}

std::vector<RegressionTest> regression_tests(const Pairing& pairing, double alpha) {
  std::vector<RegressionTest> tests{
      figure_test(pairing.leader(), pairing.leading(), alpha * share_for_leader)};
  const double for_labels = alpha * share_for_labels / (pairing.of_leader ? 2 : 1);
  if (pairing.of_leader) {
    const RegressionTest exact = figure_test(*find_figure("accuracy"), pairing.overall, for_labels);
    if (exact.failed) tests.push_back(exact);
  }
  add_failed_labels(pairing, for_labels, tests);
  if (const RegressionTest brier = brier_test(pairing, alpha * share_for_brier); brier.failed)
    tests.push_back(brier);
  return tests;
}

std::optional<RegressionTest> clearest_regression(const Pairing& pairing, double alpha) {
  std::vector<RegressionTest> tests = regression_tests(pairing, alpha);
  if (tests.front().failed) return tests.front();
  std::erase_if(tests, [](const RegressionTest& test) { return test.kind != Kind::recall; });
  if (tests.empty()) return std::nullopt;
  return std::ranges::min(tests, {}, &RegressionTest::p_value);
}

std::vector<std::string> silenced_labels(const Pairing& pairing) {
  const auto [a, b] = margins_of(pairing);
  const double fewest_rows = 4.0 * pairing.rows.size() / pairing.cases;
  std::vector<std::string> labels;
  for (LabelId label = 0; label < a.class_count; ++label) {
    if (a.right[label] >= fewest_rows && b.predicted[label] == 0)
      labels.push_back(pairing.classes().names()[label]);
  }
  return labels;
}

double errors_to_find(double alpha) {
  const boost::math::normal normal;
  return quantile(complement(normal, alpha * share_for_leader)) + quantile(normal, usual_power);
}

double drop_that_could_be_missed(const PairedDifference& overall, double alpha) {
  return std::min(1.0,
                  std::max(errors_to_find(alpha) * overall.standard_error().value_or(1),
                           units_that_must_break(alpha) / static_cast<double>(overall.units())));
}

double growth_to_settle(const PairedDifference& overall, double alpha) {
  const double drop = -overall.mean();
  return std::max(std::pow(errors_to_find(alpha) * overall.standard_error().value_or(1) / drop, 2),
                  units_that_must_break(alpha) / (drop * static_cast<double>(overall.units())));
}

}  // namespace assay
