#pragma once

#include "harness/compare/stability.h"
#include "harness/report/page.h"
#include "harness/report/runs_report.h"
#include "support/json/json.h"

namespace assay {

// What `stability` shows.
struct StabilityReport {
  Stability stability;
  Detail detail = Detail::usual;
};

void render(const StabilityReport& report, Page& page);
void to_json(Json& json, const StabilityReport& report);

}  // namespace assay
