#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/report/html/html_report.h"

namespace assay::cli {

enum class ReportFormat { markdown, junit, csv, latex, html, parquet };

const std::vector<std::pair<std::string, ReportFormat>>& report_formats();

// By the file's ending; Markdown if that says nothing.
ReportFormat format_for(const Path& file);

std::string report_in(ReportFormat format, std::vector<LoadedRun> runs, Detail detail,
                      const HtmlOptions& html);

}  // namespace assay::cli
