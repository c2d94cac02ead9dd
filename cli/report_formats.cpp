#include "cli/report_formats.h"

#include "corpus/formats/arrow_records.h"
#include "harness/report/case_exports.h"
#include "harness/report/latex.h"
#include "harness/report/markdown.h"
#include "harness/report/suite_report.h"
#include "harness/suite/tabulate.h"
#include "support/text/csv_writer.h"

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

std::string report_in(const ReportRequest& request, std::vector<LoadedRun> runs) {
  const auto& [format, detail, score, html, suite] = request;
  if (html.no_text && format != ReportFormat::html && format != ReportFormat::latex) {
    throw Error("--no-text is for the HTML page; this format would hold the cases' text",
                {"add --format html"});
  }
  const bool is_suite = suite || need_a_table(arrange(runs));
  if (format == ReportFormat::junit) return cases_junit(runs, is_suite);
  if (format == ReportFormat::csv || format == ReportFormat::parquet) {
    const TextTable table = is_suite
                                ? suite_table(*score_suite(std::move(runs), score, suite).suite)
                                : table_of_cases(runs);
    if (format == ReportFormat::parquet) return parquet_bytes(table);
    std::string sheet = csv_row(table.header);
    for (const std::vector<std::string>& row : table.rows) sheet += csv_row(row);
    return sheet;
  }
  RunsReport report = report_of(score_suite(std::move(runs), score, suite), detail);
  return format == ReportFormat::html    ? html_report(std::move(report), html)
         : format == ReportFormat::latex ? latex_of(report)
                                         : markdown_with_warnings(report);
}

std::string latex_of(const RunsReport& report) {
  return report.suite ? suite_latex(report) : leaderboard_latex(report);
}

std::string markdown_with_warnings(const RunsReport& report) {
  MarkdownPage page;
  render(report, page);
  for (const std::string& warning : warnings_of(report)) page.paragraph("Warning: " + warning);
  return page.text();
}

}  // namespace assay::cli
