#pragma once

#include <vector>

#include "cli/arguments/command.h"

namespace assay::cli {

Command eval_command();
Command score_command();
Command compare_command();
Command gate_command();
Command cascade_command();
Command report_command();
Command history_command();
Command stability_command();
Command agreement_command();
Command mistakes_command();
Command monitor_command();
Command merge_command();
Command reproduce_command();
Command train_command();
Command classify_command();
Command corpus_list_command();
Command corpus_fetch_command();
Command corpus_split_command();
Command corpus_export_command();
Command corpus_audit_command();
Command init_command();
Command doctor_command();
Command cache_show_command();
Command cache_prune_command();
Command completions_command();
Command manual_command();

// In the order of `--help`.
std::vector<Command> all_commands();

}  // namespace assay::cli
