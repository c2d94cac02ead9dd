#pragma once

#include "cli/config/cascade_entry.h"
#include "harness/compare/cascade.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::cli {

// What `cascade` shows.
struct CascadeReport {
  CascadeStudy study;
  CascadeEntry entry;
};

void render(const CascadeReport& report, Page& page);
void to_json(Json& json, const CascadeReport& report);

}  // namespace assay::cli
