#pragma once

#include <cstddef>
#include <string>

#include "flaky/tests/test_analysis.h"
#include "flaky/tests/test_story.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::flaky {

struct TestsReport {
  const TestAnalysis* analysis = nullptr;
  std::size_t most_rows = 10;  // In each table. The report says how many more there are.
  bool wraps_cells = false;    // A terminal cuts them, so there a reason goes beneath its test.
};

void render(const TestsReport& report, Page& page);
void render(const TestStory& story, Page& page);

// For `pretty_json`. Every test is listed.
void to_json(Json& json, const TestsReport& report);
void to_json(Json& json, const TestStory& story);

// For a job summary, and short enough for a comment on GitHub.
std::string tests_markdown(TestsReport report);

}  // namespace assay::flaky
