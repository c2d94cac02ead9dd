#pragma once

#include <string>

#include "harness/compare/gate.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay {

// What `gate` shows.
void render(const GateResult& result, Page& page);
void to_json(Json& json, const GateResult& result);

// A suite a classifier, and a test a check.
std::string junit_of(const GateResult& result);

}  // namespace assay
