#include "harness/cli/commands.h"

#include <map>

#include "support/text.h"

namespace assay {

std::vector<Command> all_commands() {
  // clang-format off
  return {
      eval_command(),
      score_command(),
      compare_command(),
      gate_command(),
      history_command(),
      stability_command(),
      cascade_command(),
      report_command(),
      merge_command(),
      train_command(),
      classify_command(),
      corpus_list_command(),
      corpus_fetch_command(),
      corpus_split_command(),
      corpus_export_command(),
      corpus_audit_command(),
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
      init_command(),
      doctor_command(),
      cache_show_command(),
      cache_prune_command(),
      completions_command(),
      manual_command(),
  };
  // clang-format on
}

std::string group_summary(const std::string& group, const std::vector<Command>& commands) {
  static const std::map<std::string, std::string> subjects{{"corpus", "Labelled cases"},
                                                           {"ci", "Flaky GitHub Actions jobs"},
                                                           {"tests", "Flaky tests in JUnit XML"},
                                                           {"cache", "Stored replies and models"}};
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name.starts_with(group + " "))
      names.push_back(command.name.substr(group.size() + 1));
  }
  return subjects.at(group) + ": " + join(names, ", ");
}

}  // namespace assay
