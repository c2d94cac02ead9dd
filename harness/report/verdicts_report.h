#pragma once

#include "harness/report/page.h"
#include "harness/run/classify.h"
#include "support/json/json.h"

namespace assay {

// What `classify` shows.
void render(const Classified& classified, Page& page);
void to_json(Json& json, const Classified& classified);

}  // namespace assay
