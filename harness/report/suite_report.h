#pragma once

#include "corpus/formats/arrow_module.h"
#include "harness/report/runs_report.h"

// Each takes a report that has a suite.
namespace assay {

void render_suite(const RunsReport& report, Page& page);

Json suite_json(const Suite& suite);

// A row a classifier and size, and a column a corpus; then the ranking, intervals and SDs.
TextTable suite_table(const Suite& suite);

// The runs of one column as a report of their own, with the first of each cell's draws.
RunsReport report_of_column(const RunsReport& report, const SuiteColumn& column);

}  // namespace assay
