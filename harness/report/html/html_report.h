#pragma once

#include <cstddef>
#include <string>

#include "harness/report/runs_report.h"

namespace assay {

struct HtmlOptions {
  bool no_text = false;
  std::size_t text_budget = 24 << 20;  // Past this, a browser is slow to open the page.
  Path history;                        // A folder of earlier runs, or empty.
  LoadOptions load;
  Notify notify = [](const std::string&) {};
};

// The page of docs/reports.md. Its figures are those of `--json`; it computes none but counts.
std::string html_report(RunsReport report, const HtmlOptions& options);

}  // namespace assay
