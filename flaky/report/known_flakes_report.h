#pragma once

#include <string>

#include "flaky/jobs/digest/known_flakes.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::flaky {

// A comment for a pull request; empty if no failure matches.
std::string known_flakes_comment(const KnownFlakes& known);

// One line on a failure, whether it matches or not.
std::string finding_of(const FlakeMatch& match);

void render(const KnownFlakes& known, Page& page);
void to_json(Json& json, const KnownFlakes& known);

}  // namespace assay::flaky
