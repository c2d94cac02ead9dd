#include "cli/arguments/shared_parameters.h"

#include <algorithm>

#include "classifiers/remote/budget.h"
#include "harness/compare/comparison.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/store/run_list.h"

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

std::vector<std::string> with_names_resolved(std::vector<std::string> runs, const Path& folder) {
  std::optional<std::vector<RunSource>> stored;
  std::error_code absent;
  for (std::string& word : runs) {
    if (word.empty() || std::filesystem::exists(run_address(word).file, absent)) continue;
    if (!stored) stored = list_runs(folder, ignore_notice);
    const auto newest =
        std::ranges::find(stored->rbegin(), stored->rend(), word, &RunSource::classifier);
    if (newest != stored->rend()) word = newest->path.string();
  }
  return runs;
}

ExitStatus show_runs(const RunsReport& report, Console& console) {
  for (const std::string& warning : warnings_of(report)) console.notice(warning);
  console.show(report);
  ExitStatus status = ExitStatus::ok;
  for (const RunSummary& run : report.runs) {
    if (!run.no_score) continue;
    console.error(run.no_score->error(run.source));
    status = ExitStatus::failed;
  }
  return status;
}

std::vector<Parameter> joined(const std::vector<std::vector<Parameter>>& lists) {
  std::vector<Parameter> all;
  for (const std::vector<Parameter>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace assay::cli
