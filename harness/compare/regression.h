#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/compare/pairing.h"

namespace assay {

// One one-sided test of whether b is worse than a.
struct RegressionTest {
  std::string label;  // Empty for the test of all rows.
  double difference = 0;
  double p_value = 1;  // For a label, after Holm's correction across the labels.
  bool failed = false;
};

// The overall test, then one for each gold label. Half of `alpha` goes to the first and half to the
// others, so that an unchanged classifier fails any of them at most that often.
std::vector<RegressionTest> regression_tests(const Pairing& pairing, double alpha);

// Of those that fail, if any does: the overall one, else the clearest label's.
std::optional<RegressionTest> clearest_regression(const Pairing& pairing, double alpha);

// The drop in accuracy that the overall test finds only 80% of the time.
double drop_that_could_be_missed(const PairedDifference& overall);

}  // namespace assay
