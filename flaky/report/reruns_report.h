#pragma once

#include "flaky/jobs/rerun/rerun_command.h"
#include "flaky/jobs/rerun/rerun_plan.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::flaky {

// Each is a plan, or what came of it.
void render(const RerunPlan& plan, Page& page);
void to_json(Json& json, const RerunPlan& plan);
void render(const CommandReruns& reruns, Page& page);
void to_json(Json& json, const CommandReruns& reruns);

}  // namespace assay::flaky
