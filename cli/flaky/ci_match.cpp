#include <fmt/core.h>

#include <memory>

#include "cli/flaky/commands.h"
#include "corpus/logs/excerpt.h"
#include "flaky/github/actions.h"
#include "flaky/jobs/scan_file.h"
#include "flaky/report/known_flakes_report.h"
#include "support/io/byte_source.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay::cli {

using namespace flaky;

namespace {

struct MatchFlags {
  Path scan;
  std::vector<std::string> logs;
  std::string job;
  std::string repository;
  std::optional<std::int64_t> run;
  Path output;
};

std::vector<NewFailure> failures_in_logs(const MatchFlags& flags, const Context& context) {
  std::vector<NewFailure> failures;
  for (const std::string& log : flags.logs) {
    NewFailure& failure = failures.emplace_back();
    failure.source = flags.logs.size() == 1 && !flags.job.empty() ? flags.job : input_name(log);
    failure.job = flags.job;
    failure.excerpt = excerpt_log_file(log, {.limits = context.limits});
  }
  return failures;
}

std::vector<NewFailure> failures_in_run(std::int64_t run, const MatchFlags& flags,
                                        const ScanSummary& scan, const Context& context) {
  if (scan.demo && flags.repository.empty()) {
    throw Error("the scan is demo data, which has no runs on GitHub", {"give log files instead"});
  }
  GitHubClient client(github_options(context.notify));
  ActionsApi api(client, flags.repository.empty() ? scan.repository : flags.repository);
  if (ascii_lower(api.repository()) != ascii_lower(scan.repository)) {
    context.notify(fmt::format("the known flakes are those of {}", scan.repository));
  }
  std::vector<NewFailure> failures;
  for (const WorkflowJob& job : api.failed_jobs(run)) {
    if (!flags.job.empty() && job.name != flags.job) continue;
    failures.push_back({job.name, job.workflow, job.name, job.url, std::nullopt});
    if (const std::optional<std::string> log = api.job_log(job.id, context.limits)) {
      failures.back().excerpt = excerpt_log(*log, {.limits = context.limits});
    }
  }
  return failures;
}

ExitStatus run_match(const MatchFlags& flags, Invocation& invocation) {
  if (flags.logs.empty() != flags.run.has_value()) {
    throw Error("give either log files or --run RUN_ID");
  }
  const Context& context = invocation.context;
  const Scan scan = read_scan(flags.scan, context.limits);
  const KnownFlakes known =
      known_flakes(scan, flags.run ? failures_in_run(*flags.run, flags, scan.summary, context)
                                   : failures_in_logs(flags, context));
  Console& console = invocation.console;
  const bool to_file = !flags.output.empty() && flags.output != "-";
  if (to_file) write_output(flags.output, known_flakes_comment(known));
  if (to_file || console.json) {
    console.show(known);
    return ExitStatus::ok;
  }
  console.write(known_flakes_comment(known));
  if (known.failures.empty()) console.notice("no job to match has failed in that run");
  for (const FlakeMatch& match : known.failures) {
    if (!match.flake) console.notice(finding_of(match));
  }
  return ExitStatus::ok;
}

}  // namespace

Command ci_match_command() {
  const auto flags = std::make_shared<MatchFlags>();
  return {
      .name = "ci match",
      .summary = "Say which failures have the error of a known flake",
      .example = "assay ci match scan.json --run 123456789 -o comment.md",
      .parameters = {required("scan", path_value(flags->scan, "SCAN"), "A file from `ci scan`"),
                     option("logs", texts_value(flags->logs, "LOG..."), "Logs of failed jobs"),
                     option("--run", count_value(flags->run, 1, INT64_MAX),
                            "A workflow run, whose failed jobs are fetched"),
                     option("--repo", text_value(flags->repository, "OWNER/NAME"),
                            "Default: the scan's"),
                     option("--job", text_value(flags->job, "NAME"),
                            "The job that the logs are from; with --run, the only one to match"),
                     option("-o,--output", path_value(flags->output, "FILE"),
                            "For the Markdown. Default: standard output")},
      .run = [flags](Invocation& invocation) { return run_match(*flags, invocation); },
  };
}

}  // namespace assay::cli
