#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/monitor/text_shift.h"
#include "harness/monitor/traffic.h"

namespace assay {

struct MonitorOptions {
  double alpha = 0.05;      // Of a false alarm, over all the tests of a period.
  double min_shift = 0.03;  // A smaller one is not worth acting on.
};

struct DriftTest {
  std::string name;  // "labels", "confidence" or "texts".
  Shift shift;       // Its p is corrected for the other tests.
  bool alarms = false;
};

struct LabelShare {
  std::string label;
  Estimate of_verdicts;
  std::optional<Estimate> corrected;
  std::optional<double> before;  // Of the reference's verdicts.
};

struct PeriodFigures {
  std::string name;
  std::size_t verdicts = 0;
  std::size_t labelled = 0;
  std::vector<LabelShare> shares;  // The same labels in every period.
  std::optional<double> mean_confidence;
  std::optional<Estimate> accuracy;
  bool labels_are_skewed = false;  // Then they are no random sample, and give no figure.
  std::vector<DriftTest> tests;    // None without a reference.
  std::vector<Topic> topics;

  std::optional<bool> drift() const {
    return tests.empty() ? std::nullopt
                         : std::optional(std::ranges::any_of(tests, &DriftTest::alarms));
  }
};

struct Monitoring {
  std::optional<PeriodFigures> reference;
  std::vector<PeriodFigures> periods;
  MonitorOptions options;
  bool ends_early = false;

  // The last, unless it has too few verdicts yet to tell.
  const PeriodFigures& judged() const { return periods[periods.size() - (ends_early ? 2 : 1)]; }
};

Monitoring monitor(const Traffic& traffic, const MonitorOptions& options);

}  // namespace assay
