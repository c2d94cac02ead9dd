#pragma once

#include <vector>

#include "harness/compare/comparison.h"
#include "harness/report/page.h"
#include "harness/report/runs_report.h"
#include "support/json/json.h"

namespace assay {

// What `compare` shows.
struct ComparisonReport {
  std::vector<Comparison> pairs;
  Detail detail = Detail::usual;
};

// "Accuracy 80.0% → 82.5%: +2.5 [-1.0, +6.0] points", or the same of another leading figure.
std::string describe_change(const Comparison& pair);

void render(const ComparisonReport& report, Page& page);
void to_json(Json& json, const ComparisonReport& report);
void to_json(Json& json, const Comparison& comparison);

// The cases that only one run has, the gold labels that changed, and what else changed.
void render_circumstances(const Comparison& comparison, Page& page);

void render_changed_cases(const FixedAndBroken& changed, std::size_t most, Page& page);

}  // namespace assay
