#include <memory>

#include "cli/flaky/commands.h"
#include "flaky/junit/junit_origin.h"
#include "flaky/tests/record_run.h"

namespace assay::cli {

using namespace flaky;

namespace {

Value run_time_value(std::optional<double>& field) {
  return {"TIME", [&field](const std::string& text) {
            field = parse_run_time(text);
            if (!field) throw Error("takes a time such as 2026-07-01T10:00:00Z, not " + text);
          }};
}

Value dirty_value(std::optional<bool>& field, bool dirty) {
  return {"", [&field, dirty](const std::string& /*text*/) { field = dirty; }};
}

}  // namespace

Command tests_record_command() {
  const auto options = std::make_shared<RunRecording>();
  return {
      .name = "tests record",
      .summary = "File one run's JUnit reports into the history, with their commit",
      .example = "assay tests record report.xml --history test-history",
      .parameters = {required("reports", texts_value(options->paths, "REPORT"),
                              "Files, folders or globs"),
                     option("--history", path_value(options->history, "DIR"),
                            "Where (default: test-history)"),
                     option("--commit", text_value(options->commit, "SHA"),
                            "What was tested (default: from git, else the CI's variables)"),
                     option("--timestamp", run_time_value(options->time),
                            "When (default: the reports' own timestamp, else their files' time)"),
                     option("--runner", text_value(options->runner, "NAME"),
                            "On which machine (default: from the CI's variables)"),
                     option("--platform", text_value(options->platform, "NAME"),
                            "Which leg of a matrix (default: the operating system, if known)"),
                     option("--seed", text_value(options->seed, "SEED"), "The run's random seed"),
                     option("--dirty", dirty_value(options->dirty, true),
                            "The code had uncommitted changes (default: ask git)"),
                     option("--clean", dirty_value(options->dirty, false),
                            "It had none that matter")},
      .run =
          [options](Invocation& invocation) {
            options->limits = invocation.context.limits;
            options->notify = invocation.context.notify;
            invocation.console.show(record_run(*options));
            return ExitStatus::ok;
          },
  };
}

}  // namespace assay::cli
