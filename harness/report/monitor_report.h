#pragma once

#include <string>

#include "harness/monitor/monitor.h"
#include "harness/report/page.h"
#include "harness/report/runs_report.h"
#include "support/json/json.h"

namespace assay {

struct MonitorReport {
  Monitoring found;
  Detail detail = Detail::screen;
  std::string next_step;
};

void render(const MonitorReport& report, Page& page);
void to_json(Json& json, const MonitorReport& report);

}  // namespace assay
