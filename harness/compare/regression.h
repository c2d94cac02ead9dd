#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/compare/pairing.h"

namespace assay {

// One one-sided test of whether b is worse than a.
struct RegressionTest {
  enum class Kind { figure, recall, precision, brier };

  Kind kind = Kind::figure;
  std::string label;      // Of a recall or a precision.
  double difference = 0;  // b's figure minus a's.
  double p_value = 1;     // For a label, after the correction across the labels.
  bool failed = false;
  std::array<double, 2> false_positives{};  // a's and b's, in a test of precision.
  const Figure* figure = nullptr;           // Of the first kind.

  // "recall:spam", as a bound names it.
  std::string name() const;
  std::string finding() const;
};

// The test of the leading figure, then those that fail: of accuracy, of each label's recall and
// false positives, and of the Brier score. They share `alpha`, so an unchanged classifier fails any
// at most that often.
std::vector<RegressionTest> regression_tests(const Pairing& pairing, double alpha);

// Of those of the leading figure and of recall that fail, if any does: the first, else the
// clearest.
std::optional<RegressionTest> clearest_regression(const Pairing& pairing, double alpha);

// Those that a got right in four cases or more, and that b never answers at all.
std::vector<std::string> silenced_labels(const Pairing& pairing);

// The standard errors of a drop in the leading figure that its test finds 80% of the time.
double errors_to_find(double alpha);

// The drop that it finds only that often.
double drop_that_could_be_missed(const PairedDifference& overall, double alpha);

// How many times as many units it takes to find a drop as large as the one seen, that often.
double growth_to_settle(const PairedDifference& overall, double alpha);

}  // namespace assay
