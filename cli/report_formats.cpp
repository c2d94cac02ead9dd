#include "cli/report_formats.h"

#include "harness/compare/comparison.h"
#include "harness/report/case_exports.h"
#include "harness/report/latex.h"
#include "harness/report/markdown.h"

namespace assay::cli {

const std::vector<std::pair<std::string, ReportFormat>>& report_formats() {
  static const std::vector<std::pair<std::string, ReportFormat>> formats{
      {"html", ReportFormat::html},   {"markdown", ReportFormat::markdown},
      {"latex", ReportFormat::latex}, {"junit", ReportFormat::junit},
      {"csv", ReportFormat::csv},     {"parquet", ReportFormat::parquet}};
  return formats;
}

ReportFormat format_for(const Path& file) {
  if (file.extension() == ".html" || file.extension() == ".htm") return ReportFormat::html;
  if (file.extension() == ".tex") return ReportFormat::latex;
  if (file.extension() == ".csv") return ReportFormat::csv;
  if (file.extension() == ".parquet") return ReportFormat::parquet;
  return file.extension() == ".xml" ? ReportFormat::junit : ReportFormat::markdown;
}

std::string report_in(ReportFormat format, std::vector<LoadedRun> runs, Detail detail,
                      const HtmlOptions& html) {
  if (html.no_text && format != ReportFormat::html && format != ReportFormat::latex) {
    throw Error("--no-text is for the HTML page; this format would hold the cases' text",
                {"add --format html"});
  }
  if (format == ReportFormat::csv) return cases_csv(runs);
  if (format == ReportFormat::parquet) return cases_parquet(runs);
  if (format == ReportFormat::junit) return cases_junit(runs);
  RunsReport report{.detail = detail};
  for (LoadedRun& run : runs) report.runs.push_back(summarise(std::move(run)));
  mark_ties(report.runs);
  if (format == ReportFormat::html) return html_report(std::move(report), html);
  if (format == ReportFormat::latex) return leaderboard_latex(report.runs);
  MarkdownPage page;
  render(report, page);
  for (const std::string& warning : warnings_of(report)) page.paragraph("Warning: " + warning);
  return page.text();
}

}  // namespace assay::cli
