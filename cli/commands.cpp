#include "cli/commands.h"

#ifdef ASSAY_FLAKY
#include "cli/flaky/commands.h"
#endif

namespace assay::cli {

std::vector<Command> all_commands() {
  // clang-format off
  return {
      eval_command(),
      score_command(),
      compare_command(),
      gate_command(),
      history_command(),
      stability_command(),
      agreement_command(),
      mistakes_command(),
      monitor_command(),
      cascade_command(),
      report_command(),
      merge_command(),
      reproduce_command(),
      train_command(),
      classify_command(),
      corpus_list_command(),
      corpus_fetch_command(),
      corpus_split_command(),
      corpus_export_command(),
      corpus_audit_command(),
#ifdef ASSAY_FLAKY
      ci_scan_command(),
      ci_classify_command(),
      ci_report_command(),
      ci_rerun_command(),
      ci_export_command(),
      ci_match_command(),
      tests_record_command(),
      tests_analyze_command(),
      tests_explain_command(),
      tests_quarantine_command(),
#endif
      init_command(),
      doctor_command(),
      cache_show_command(),
      cache_prune_command(),
      completions_command(),
      manual_command(),
  };
  // clang-format on
}

}  // namespace assay::cli
