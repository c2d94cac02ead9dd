#include <algorithm>
#include <memory>

#include "cli/flaky/commands.h"
#include "flaky/jobs/cases/export_cases.h"
#include "flaky/jobs/rerun/rerun_jobs.h"
#include "flaky/jobs/scan_file.h"
#include "flaky/report/reruns_report.h"
#include "support/io/environment.h"

namespace assay::cli {

using namespace flaky;

namespace {

struct CiRerunFlags {
  Path scan;
  bool apply = false;
  RerunChoice choice;
  RerunBudget budget;
  RerunPace pace;
  CommandRerunOptions local{.min_reruns = usual_min_reruns};
  std::optional<double> timeout_seconds;
};

Notify teller(Invocation& invocation) {
  return [&](const std::string& news) { invocation.console.tell(news); };
}

ExitStatus rerun_locally(const CiRerunFlags& flags, Invocation& invocation) {
  if (!flags.choice.workflows.empty()) throw Error("--workflow is for a scan, not a command");
  CommandRerunOptions options = flags.local;
  options.timeout_seconds = flags.timeout_seconds.value_or(options.timeout_seconds);
  options.min_reruns = std::min(options.min_reruns, flags.budget.reruns_each);
  const Context& context = invocation.context;
  const CommandReruns reruns =
      flags.apply ? rerun_command(options, flags.budget, context.limits, teller(invocation))
                  : plan_command_reruns(options, flags.budget);
  invocation.console.show(reruns);
  return !flags.apply || reruns.verdict == "passes" ? ExitStatus::ok : ExitStatus::found;
}

GitHubOptions access_for(const Scan& scan, const CiRerunFlags& flags, const Notify& notify) {
  if (scan.summary.demo) throw Error("the demo's jobs exist nowhere, so they cannot be rerun");
  if (!std::filesystem::is_regular_file(flags.scan)) {
    throw Error("--apply writes its results into the scan", {"save the scan, and name the file"});
  }
  GitHubOptions options = github_options(notify);
  if (options.token.empty()) {
    throw Error("rerunning needs a token",
                {"set GITHUB_TOKEN to one that may write to Actions (`actions: write`)"});
  }
  return options;
}

ExitStatus rerun_on_github(const CiRerunFlags& flags, Invocation& invocation) {
  if (!flags.local.corpus.empty()) {
    throw Error("--append is for a command", {"`assay ci export` writes the cases of a scan"});
  }
  const Notify& notify = invocation.context.notify;
  Scan scan = read_scan(flags.scan, invocation.context.limits);
  std::optional<GitHubClient> client;
  if (flags.apply) client.emplace(access_for(scan, flags, notify));
  RerunJournal journal(RerunJournal::beside(flags.scan), flags.apply);
  RerunPlan plan = plan_reruns(scan, flags.choice, flags.budget, journal, seconds_since_1970());
  const auto count = [&](RerunOutcome outcome) {
    return std::ranges::count(plan.targets, outcome, &RerunTarget::outcome);
  };
  if (count(RerunOutcome::planned) > 0) {
    notify(
        "a rerun does all that the job does, on its old commit, and starts the jobs that need it: "
        "a deploy or release workflow will deploy or release");
  }
  if (flags.apply) {
    RerunPace pace = flags.pace;
    pace.wait_seconds = flags.timeout_seconds.value_or(pace.wait_seconds);
    const auto save = [&](const Scan& changed) { write_scan(flags.scan, changed); };
    rerun_jobs(plan, scan, flags.budget, pace,
               {*client, journal, save, seconds_since_1970, notify, teller(invocation),
                invocation.context.limits, cache_folder()});
  }
  invocation.console.show(plan);
  if (count(RerunOutcome::refused) + count(RerunOutcome::under_way) > 0) return ExitStatus::failed;
  return count(RerunOutcome::flaky) > 0 ? ExitStatus::found : ExitStatus::ok;
}

ExitStatus run_ci_rerun(const CiRerunFlags& flags, Invocation& invocation) {
  if (flags.scan.empty() == flags.local.command.empty()) {
    throw Error("name either a scan, or a command after --",
                {"assay ci rerun scan.json", "assay ci rerun --apply -- make test"});
  }
  return flags.scan.empty() ? rerun_locally(flags, invocation) : rerun_on_github(flags, invocation);
}

}  // namespace

Command ci_rerun_command() {
  const auto flags = std::make_shared<CiRerunFlags>();
  return {
      .name = "ci rerun",
      .summary = "Rerun failed jobs, or a local command, to learn whether they are flaky",
      .example =
          "assay ci rerun scan.json --workflow CI --budget 30 --apply\n"
          "  assay ci rerun --apply --append cases.jsonl -- make test",
      .parameters = {option("scan", path_value(flags->scan, "SCAN"), "What `assay ci scan` wrote"),
                     option("command", texts_value(flags->local.command, "-- COMMAND..."),
                            "In place of a scan, a program and its arguments"),
                     option("--apply", switch_value(flags->apply), "Carry out the plan"),
                     setting("--max-reruns",
                             count_value(flags->budget.reruns_each, 1, most_run_attempts - 1),
                             "For one failure (10)"),
                     option("--budget", count_value(flags->budget.reruns, 0, 1'000'000),
                            "Reruns in all (50)"),
                     option("--budget-minutes", number_value(flags->budget.minutes, 0, 1e9),
                            "Compute in all, estimated from past tries"),
                     option("--workflow", texts_value(flags->choice.workflows, "NAME"),
                            "Only this workflow; * stands for any text"),
                     option("--include-rerun", switch_value(flags->choice.include_rerun),
                            "Also failures that somebody has rerun"),
                     option("--poll", number_value(flags->pace.poll_seconds, 0.001, 3600),
                            "Seconds between looks at a run (30)"),
                     option("--parallel", count_value(flags->pace.runs_at_once, 1, 100),
                            "Runs at once (4)"),
                     option("--timeout", number_value(flags->timeout_seconds, 0.001, 1e7),
                            "Seconds for one try (a command 3600, a job 21600)"),
                     setting("--min-reruns", count_value(flags->local.min_reruns, 1, 50),
                             "Failed reruns that make a command's failure real (3)"),
                     option("--append", path_value(flags->local.corpus, "FILE"),
                            "Add a command's failure to this JSON Lines corpus")},
      .run = [flags](Invocation& invocation) { return run_ci_rerun(*flags, invocation); },
  };
}

}  // namespace assay::cli
