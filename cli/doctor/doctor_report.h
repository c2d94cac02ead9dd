#pragma once

#include "cli/doctor/checkup.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::cli {

void render(const Checkup& checkup, Page& page);
void to_json(Json& json, const Checkup& checkup);

}  // namespace assay::cli
