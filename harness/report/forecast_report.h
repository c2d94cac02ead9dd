#pragma once

#include <vector>

#include "harness/report/page.h"
#include "harness/run/forecast.h"
#include "support/json/json.h"

namespace assay {

// What `eval --dry-run` shows.
struct ForecastReport {
  std::vector<RunForecast> runs;
};

void render(const ForecastReport& report, Page& page);
void to_json(Json& json, const ForecastReport& report);

}  // namespace assay
