#include "cli/arguments/shared_parameters.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/remote/budget.h"
#include "harness/compare/comparison.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/store/run_list.h"
#include "harness/suite/cells.h"
#include "support/text/text.h"

namespace assay::cli {

std::vector<Parameter> ClassifierFlags::parameters() {
  return {
      option("-c,--classifier", texts_value(specs, "SPEC"), "A classifier; see below"),
      setting("--seed", count_value(seed, 0), "For samples, folds and intervals (default 0)"),
      setting("-j,--jobs", count_value(jobs, 1, 4096), "Threads, or requests in flight"),
      setting("--timeout", number_value(timeout_seconds, 0.001, 1e6),
              "Seconds allowed for one case"),
      setting("--no-cache", switch_value(no_cache), "Ask afresh, whatever the cache holds"),
      setting("--trust-cache", switch_value(trust_cache),
              "Use a hosted model's old replies without checking them"),
      setting("--max-cost", number_value(max_cost, 0, 1e9), "Stop before spending more dollars"),
      setting("--prices", path_value(prices, "FILE"), "A price table, over the built-in one"),
  };
}

Context ClassifierFlags::context(const Invocation& invocation) const {
  Context context = invocation.context;
  context.seed = seed;
  context.jobs = jobs;
  context.timeout_seconds = timeout_seconds;
  context.use_cache = !no_cache;
  context.trust_cache = trust_cache;
  context.prices = prices;
  if (max_cost) context.budget = std::make_shared<Budget>(*max_cost);
  return context;
}

std::vector<Parameter> detail_parameters(Detail& detail) {
  const auto choose = [&detail](Detail chosen) {
    return Value{"", [&detail, chosen](const std::string&) { detail = chosen; }};
  };
  return {
      option("--brief", choose(Detail::brief), "Show only the conclusion"),
      option("--full", choose(Detail::full), "Show every table, label and slice"),
  };
}

LoadOptions completed(LoadOptions options, const Invocation& invocation) {
  options.file.limits = invocation.context.limits;
  options.file.notify = invocation.context.notify;
  return options;
}

Parameter runs_folder_parameter(Path& folder) {
  return setting("--out", path_value(folder, "DIR"),
                 "Where a classifier's name is looked up, for its newest run (default results)");
}

std::vector<std::string> with_names_resolved(const std::vector<std::string>& runs,
                                             const Path& folder) {
  std::optional<std::vector<RunSource>> stored;
  std::error_code absent;
  std::vector<std::string> paths;
  for (const std::string& word : runs) {
    const bool is_path = word.empty() || std::filesystem::exists(run_address(word).file, absent);
    if (!is_path && !stored) stored = list_runs(folder, ignore_notice);
    const std::vector<RunSource> named =
        is_path ? std::vector<RunSource>() : last_evaluation_of(word, *stored);
    for (const RunSource& run : named) paths.push_back(run.path);
    if (named.empty()) paths.push_back(word);
  }
  return paths;
}

NamedRuns runs_to_show(const std::vector<std::string>& words, const Path& folder,
                       const Invocation& invocation) {
  NamedRuns named = find_named_runs(with_names_resolved(words, folder), invocation.context.notify,
                                    /*pass_over_unfinished=*/true);
  if (named.older > 0) {
    invocation.context.inform(
        fmt::format("left out {} that newer ones replace; to count them, name each",
                    counted(named.older, "older run")));
  }
  return named;
}

Parameter figure_parameter(std::string& figure) {
  const auto take = [&figure](const std::string& text) { figure = figure_for_table(text).name; };
  return setting(
      "--figure", {"NAME", take},
      "That fills a suite's table, such as macro_f1 (default accuracy, micro_f1 or mae)");
}

std::vector<Parameter> table_parameters(ScoreOptions& options) {
  return {
      option("--min-confidence", number_value(options.load.min_confidence, 0, 1),
             "Count a verdict under this floor as an abstention"),
      option("--abstain", text_value(options.load.abstain, "LABEL"),
             "The label that it then takes"),
      option("--task", text_value(options.load.task, "FILE|NAME"),
             "Or the task that names that label"),
      option("--by", texts_value(options.by, "COLUMN"),
             "Split a file into runs, as by model, dataset or seed"),
      figure_parameter(options.figure),
  };
}

ExitStatus show_runs(const RunsReport& report, Console& console) {
  for (const std::string& warning : warnings_of(report)) console.notice(warning);
  console.show(report);
  const std::vector<Error> faults = faults_of(report);
  for (const Error& fault : faults) console.error(fault);
  return faults.empty() ? ExitStatus::ok : ExitStatus::failed;
}

std::vector<Parameter> joined(const std::vector<std::vector<Parameter>>& lists) {
  std::vector<Parameter> all;
  for (const std::vector<Parameter>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace assay::cli
