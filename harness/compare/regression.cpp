#include "harness/compare/regression.h"

#include <algorithm>

namespace assay {

std::vector<RegressionTest> regression_tests(const Pairing& pairing, double alpha) {
  const PairedDifference& overall = pairing.overall;
  std::vector<RegressionTest> tests{{"", overall.estimate().value, overall.p_worse()}};
  const auto recalls =
      differences(pairing, pairing.class_count, [](const PairedRow& row) { return row.gold; });
  std::vector<double> p_values;
  for (LabelId label = 0; label < recalls.size(); ++label) {
    if (recalls[label].rows() == 0) continue;
    tests.push_back({pairing.labels[label], recalls[label].estimate().value});
    p_values.push_back(recalls[label].p_worse());
  }
  const std::vector<double> corrected = holm(p_values);
  for (std::size_t at = 0; at < corrected.size(); ++at) tests[at + 1].p_value = corrected[at];
  for (RegressionTest& test : tests) test.failed = test.p_value <= alpha / 2;
  return tests;
}

std::optional<RegressionTest> clearest_regression(const Pairing& pairing, double alpha) {
  const std::vector<RegressionTest> tests = regression_tests(pairing, alpha);
  if (tests.front().failed) return tests.front();
  const RegressionTest& clearest = *std::ranges::min_element(tests, {}, &RegressionTest::p_value);
  return clearest.failed ? std::optional(clearest) : std::nullopt;
}

double drop_that_could_be_missed(const PairedDifference& overall) {
  // Even with no noise, six units must break for p to reach 0.025; a Poisson count with this mean
  // reaches six 80% of the time.
  constexpr double units_that_must_break = 7.9;
  return std::min(1.0, std::max(detectable_errors * overall.standard_error().value_or(1),
                                units_that_must_break / static_cast<double>(overall.units())));
}

}  // namespace assay
