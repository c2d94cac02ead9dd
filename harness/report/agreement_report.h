#pragma once

#include "harness/audit/agreement.h"
#include "harness/report/runs_report.h"

namespace assay {

struct AgreementReport {
  Agreement agreement;
  Detail detail = Detail::screen;
};

void render(const AgreementReport& report, Page& page);
void to_json(Json& json, const AgreementReport& report);

}  // namespace assay
