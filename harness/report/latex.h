#pragma once

#include <string>

#include "harness/report/runs_report.h"

// Booktabs tables with their captions.
namespace assay {

std::string leaderboard_latex(const RunsReport& report);

// For a report that has a suite.
std::string suite_latex(const RunsReport& report);

}  // namespace assay
