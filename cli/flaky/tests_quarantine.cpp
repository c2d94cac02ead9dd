#include <chrono>
#include <memory>

#include "cli/arguments/shared_parameters.h"
#include "cli/flaky/commands.h"
#include "cli/flaky/test_history_parameters.h"
#include "flaky/quarantine/quarantine.h"
#include "harness/report/markdown.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay::cli {

using namespace flaky;

namespace {

struct TestsQuarantineFlags {
  TestHistoryFlags tests;
  QuarantineOptions quarantine;
  Path markdown;
};

ExitStatus run_tests_quarantine(const TestsQuarantineFlags& flags, Invocation& invocation) {
  QuarantineOptions options = flags.quarantine;
  options.history = flags.tests.options(invocation);
  options.verdicts = flags.tests.verdicts;
  if (!options.branch.empty() && !options.commit && !options.pull_request) {
    throw Error("--branch names the branch of --commit or --pr", {"add one of them"});
  }
  // `--markdown *.xml` would otherwise write over the first report.
  if (ascii_lower(flags.markdown.filename().string()).find(".xml") != std::string::npos) {
    throw Error(Place{flags.markdown.string()}, "a report is never written over",
                {"name another file, such as quarantine.md"});
  }
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const QuarantineOutcome outcome = quarantine_tests(options, now.count());
  invocation.console.show(outcome);
  if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(outcome));
  for (const Error& fault : outcome.faults) invocation.console.error(fault);
  if (!outcome.faults.empty()) return ExitStatus::failed;
  return outcome.steps.empty() ? ExitStatus::ok : ExitStatus::found;
}

}  // namespace

Command tests_quarantine_command() {
  const auto flags = std::make_shared<TestsQuarantineFlags>();
  QuarantineOptions& options = flags->quarantine;
  return {
      .name = "tests quarantine",
      .summary = "Tag flaky tests for a lane that blocks nothing, and release them",
      .example = "assay tests quarantine test-history --critical '*checkout*' --pr",
      .parameters = joined({
          flags->tests.parameters(),
          {option("--root", path_value(options.root, "DIR"),
                  "Where the tests are run; nothing outside it is edited (default .)"),
           setting("--state", path_value(options.state, "FILE"),
                   "The quarantine's state (default assay-quarantine.json in the root)"),
           option("--apply", switch_value(options.apply), "Edit the files; else it is a dry run"),
           option("--commit", switch_value(options.commit), "And commit them on a new branch"),
           option("--pr", switch_value(options.pull_request),
                  "And push that, and open a pull request"),
           option("--branch", text_value(options.branch, "NAME"), "The new branch's name"),
           option("--no-issues", switch_value(options.no_issues), "Open and close no GitHub issue"),
           option("--repo", text_value(options.repository, "OWNER/NAME"),
                  "The repository (default: GITHUB_REPOSITORY, else origin)"),
           setting("--critical", texts_value(options.critical, "PATTERN"),
                   "A test or file that is never quarantined; * stands for any text"),
           setting("--release-after", count_value(options.release_after, 1, 1'000'000),
                   "Clean passes in a row that release a test tagged now (default 10)"),
           setting("--pytest-command", text_value(options.commands.pytest, "COMMAND"),
                   "What starts pytest (default pytest)"),
           setting("--playwright-command", text_value(options.commands.playwright, "COMMAND"),
                   "What starts Playwright (default npx --no-install playwright test)"),
           setting("--runner-timeout", number_value(options.commands.timeout_seconds, 0.001, 1e6),
                   "Seconds for one listing of the tests (default 300)"),
           option("--markdown", path_value(flags->markdown, "FILE"), "Write a job summary")},
      }),
      .run = [flags](Invocation& invocation) { return run_tests_quarantine(*flags, invocation); },
  };
}

}  // namespace assay::cli
