#pragma once

#include "harness/audit/mistakes.h"
#include "harness/report/page.h"
#include "harness/report/runs_report.h"
#include "support/json/json.h"

namespace assay {

struct MistakesReport {
  Mistakes found;
  Detail detail = Detail::screen;
};

// Takes out the cases' texts and words.
void leave_out_text(Mistakes& found);

void render(const MistakesReport& report, Page& page);
void to_json(Json& json, const MistakesReport& report);

}  // namespace assay
