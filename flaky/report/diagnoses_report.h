#pragma once

#include "flaky/jobs/diagnose.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::flaky {

void render(const Diagnosed& diagnosed, Page& page);

// The scan with its diagnoses, and `causes`: how many flaky jobs have each label.
void to_json(Json& json, const Diagnosed& diagnosed);

}  // namespace assay::flaky
