#pragma once

#include <string>

#include "flaky/jobs/digest/flaky_report.h"
#include "support/json/json.h"

namespace assay::flaky {

void to_json(Json& json, const FlakyReport& report);

// A group without the list of its failures.
void to_json(Json& json, const FlakeGroup& group);

// The page holds the same JSON, with the excerpt of every failure.
std::string flaky_html(const FlakyReport& report);

}  // namespace assay::flaky
