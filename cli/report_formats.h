#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/api.h"
#include "harness/report/html/html_report.h"

namespace assay::cli {

enum class ReportFormat { markdown, junit, csv, latex, html, parquet };

const std::vector<std::pair<std::string, ReportFormat>>& report_formats();

// By the file's ending; Markdown if that says nothing.
ReportFormat format_for(const Path& file);

struct ReportRequest {
  ReportFormat format;
  Detail detail;
  ScoreOptions score;
  HtmlOptions html;
  std::optional<SuiteRecord> suite;
};

std::string report_in(const ReportRequest& request, std::vector<LoadedRun> runs);
std::string latex_of(const RunsReport& report);
std::string markdown_with_warnings(const RunsReport& report);

}  // namespace assay::cli
