#pragma once

#include "harness/doctor/checkup.h"
#include "harness/report/page.h"
#include "support/json.h"

namespace assay {

void render(const Checkup& checkup, Page& page);
void to_json(Json& json, const Checkup& checkup);

}  // namespace assay
