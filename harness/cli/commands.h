#pragma once

#include <vector>

#include "harness/cli/command.h"

namespace assay {

constexpr const char* program_summary = "assay tells you which text classifier to trust.";
constexpr const char* program_example = "assay eval tickets.csv";

Command eval_command();
Command score_command();
Command compare_command();
Command gate_command();
Command cascade_command();
Command report_command();
Command history_command();
Command stability_command();
Command merge_command();
Command train_command();
Command classify_command();
Command corpus_list_command();
Command corpus_fetch_command();
Command corpus_split_command();
Command corpus_export_command();
Command corpus_audit_command();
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
Command init_command();
Command doctor_command();
Command cache_show_command();
Command cache_prune_command();
Command completions_command();
Command manual_command();

// In the order of `--help`.
std::vector<Command> all_commands();

// What the commands that begin with this word are about, and their names.
std::string group_summary(const std::string& group, const std::vector<Command>& commands);

}  // namespace assay
