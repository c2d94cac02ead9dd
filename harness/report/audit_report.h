#pragma once

#include "harness/audit/audit.h"
#include "harness/report/page.h"
#include "harness/report/runs_report.h"
#include "support/json/json.h"

namespace assay {

// What `corpus audit` shows.
struct AuditReport {
  const Audit& audit;
  Detail detail = Detail::usual;
  bool every_suspect = false;  // Whether their number was asked for.
};

void render(const AuditReport& report, Page& page);
void to_json(Json& json, const AuditReport& report);

}  // namespace assay
