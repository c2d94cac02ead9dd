#include <algorithm>
#include <ctime>
#include <memory>

#include "cli/flaky/commands.h"
#include "flaky/github/github_live.h"
#include "flaky/github/github_saved.h"
#include "flaky/jobs/demo_runs.h"
#include "flaky/report/scan_overview.h"
#include "support/io/inputs.h"
#include "support/text/timestamp.h"

namespace assay::cli {

using namespace flaky;

namespace {

constexpr std::size_t usual_days = 30;

struct ScanFlags {
  std::string repository;
  Path offline;
  bool demo = false;
  std::optional<std::size_t> days;
  std::optional<double> until;
  Path output;
  ScanOptions options;
  double max_wait_seconds = GitHubOptions{}.max_wait_seconds;
  bool no_cache = false;
  bool allow_partial = false;
};

Value time_value(std::optional<double>& field) {
  return {"TIME", [&field](const std::string& text) {
            field = parse_timestamp(text);
            if (!field || *field <= 0)
              throw Error("takes a time such as 2026-03-01 or 2026-03-01T12:00Z");
          }};
}

ScanWindow days_before(double until, std::size_t days) {
  return {std::max(1.0, until - seconds_a_day * static_cast<double>(days)), until};
}

SpooledScan scan_saved(const ScanFlags& flags, const Path& folder, const Context& context) {
  SavedActions source(folder, context.limits, context.notify);
  const double until = flags.until.value_or(source.span().until);
  SpooledScan scan =
      scan_actions(source, {.window = flags.days ? days_before(until, *flags.days)
                                                 : ScanWindow{source.span().since, until},
                            .all_logs = true,
                            .progress = context.progress});
  if (!flags.repository.empty()) scan.summary.repository = repository_name(flags.repository);
  return scan;
}

SpooledScan scan_demo(const ScanFlags& flags, const Context& context) {
  const TemporaryFolder folder;
  write_demo_runs(folder.path());
  SpooledScan scan = scan_saved(flags, folder.path(), context);
  scan.summary.demo = true;
  return scan;
}

SpooledScan scan_live(const ScanFlags& flags, const Context& context,
                      std::optional<std::size_t>& requests) {
  const std::string repository =
      flags.repository.empty() ? environment("GITHUB_REPOSITORY").value_or("") : flags.repository;
  if (repository.empty()) {
    throw Error("there is nothing to scan",
                {"give --repo OWNER/NAME or --offline DIR, or try --demo"});
  }
  GitHubOptions github = github_options(context.notify);
  github.max_wait_seconds = flags.max_wait_seconds;
  if (github.token.empty())
    context.notify("GITHUB_TOKEN is not set: GitHub allows 60 requests an hour, and no logs");
  GitHubClient client(github);
  LiveActions source(client, repository,
                     flags.no_cache ? std::nullopt : std::optional(cache_folder()), context.limits,
                     context.notify);
  ScanOptions options = flags.options;
  options.window = days_before(flags.until.value_or(static_cast<double>(std::time(nullptr))),
                               flags.days.value_or(usual_days));
  options.progress = context.progress;
  SpooledScan scan = scan_actions(source, options);
  requests = client.requests();
  return scan;
}

ExitStatus run_scan(const ScanFlags& flags, Invocation& invocation) {
  if (flags.demo && !(flags.offline.empty() && flags.repository.empty())) {
    throw Error("--demo has its own repository", {"leave out --repo and --offline, or --demo"});
  }
  Console& console = invocation.console;
  // Opened first, so that no request is spent on a scan that cannot be written.
  std::optional<AtomicFile> file;
  if (!flags.output.empty() && flags.output != "-") file.emplace(flags.output);
  std::optional<std::size_t> requests;
  const SpooledScan scan = flags.demo ? scan_demo(flags, invocation.context)
                           : !flags.offline.empty()
                               ? scan_saved(flags, flags.offline, invocation.context)
                               : scan_live(flags, invocation.context, requests);
  if (file) {
    refuse_to_replace_input(flags.output);
    stream_scan(scan, [&](std::string_view piece) { file->write(piece); });
    file->commit();
  }
  if (console.json || flags.output == "-") {
    stream_scan(scan, [&](std::string_view piece) { console.write_json(piece); });
  } else {
    console.show(ScanOverview{scan, flags.output, requests});
  }
  if (scan.summary.partial.empty()) return ExitStatus::ok;
  if (flags.allow_partial) {
    console.notice("the scan is partial: " + scan.summary.partial);
    return ExitStatus::ok;
  }
  for (const Error& fault : scan.faults) console.error(fault);
  const char* mend = !requests ? "save what is missing in the folder, with `filter=all` for jobs"
                     : flags.no_cache
                         ? "without --no-cache, a scan goes on from where the last one stopped"
                         : "what was fetched is cached: the same command goes on from there";
  console.error(Error("the scan is partial", {mend, "accept it as it is with --allow-partial"}));
  return ExitStatus::failed;
}

}  // namespace

Command ci_scan_command() {
  const auto flags = std::make_shared<ScanFlags>();
  return {
      .name = "ci scan",
      .summary = "Find the flaky jobs of GitHub Actions, and what they cost",
      .example = "assay ci scan --repo curl/curl --days 14 -o scan.json",
      .parameters =
          {
              option("--repo", text_value(flags->repository, "OWNER/NAME"),
                     "The repository (default: GITHUB_REPOSITORY), read with GITHUB_TOKEN"),
              option("--days", count_value(flags->days, 1, 36'500),
                     "Builds created in so many days (default 30; from files, all)"),
              option("--until", time_value(flags->until), "When those days end (default: now)"),
              option("-o,--output", path_value(flags->output, "FILE"), "Write the scan here"),
              option("--offline", path_value(flags->offline, "DIR"),
                     "Read saved replies of the API in place of GitHub"),
              option("--demo", switch_value(flags->demo), "Scan a built-in, made-up repository"),
              option("--all-logs", switch_value(flags->options.all_logs),
                     "Also fetch the logs of failures that nobody reran"),
              option("--max-wait", number_value(flags->max_wait_seconds, 0, seconds_a_day),
                     "The most seconds to wait for a rate limit (default 120)"),
              option("--jobs", count_value(flags->options.requests_at_once, 1, 32),
                     "Requests at once (default 4)"),
              option("--no-cache", switch_value(flags->no_cache),
                     "Ask for everything, and keep nothing"),
              option("--allow-partial", switch_value(flags->allow_partial),
                     "Exit with 0 even if the scan is partial"),
          },
      .run = [flags](Invocation& invocation) { return run_scan(*flags, invocation); },
  };
}

}  // namespace assay::cli
