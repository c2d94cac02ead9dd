#pragma once

#include "cli/arguments/command.h"

namespace assay::cli {

Command ci_scan_command();
Command ci_classify_command();
Command ci_report_command();
Command ci_rerun_command();
Command ci_export_command();
Command ci_match_command();
Command tests_record_command();
Command tests_analyze_command();
Command tests_explain_command();
Command tests_quarantine_command();

}  // namespace assay::cli
