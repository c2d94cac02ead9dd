#pragma once

#include "harness/report/page.h"
#include "harness/score/summary.h"

namespace assay {

void render_coverage(const Coverage& coverage, Page& page);

// What --target-accuracy and --recalibrate found, if they were given.
void render_threshold_advice(const RunSummary& run, Page& page);

}  // namespace assay
