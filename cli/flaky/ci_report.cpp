#include <nlohmann/json.hpp>

#include <memory>

#include "cli/flaky/commands.h"
#include "flaky/jobs/scan_file.h"
#include "flaky/report/flaky_json.h"
#include "flaky/report/flaky_markdown.h"
#include "harness/report/files_report.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay::cli {

using namespace flaky;

namespace {

enum class Form : std::uint8_t { markdown, json, issue, digest, html };

struct CiReportFlags {
  Path scan;
  Path previous;
  std::optional<double> period_days;
  std::optional<Form> form;
  std::optional<std::size_t> top;
  std::vector<std::string> groups;
  Path output;
};

Form form_for(const Path& file) {
  const std::string ending = ascii_lower(file.extension().string());
  if (ending == ".html" || ending == ".htm") return Form::html;
  return ending == ".json" ? Form::json : Form::markdown;
}

std::string written_as(Form form, const FlakyReport& report, const CiReportFlags& flags) {
  switch (form) {
    case Form::json:
      return pretty_json(Json(report));
    case Form::html:
      return flaky_html(report);
    case Form::digest:
      return flaky_digest(report, flags.top);
    case Form::issue:
      return flaky_issues(report, flags.top.value_or(flags.groups.empty() ? 1 : SIZE_MAX));
    case Form::markdown:
      break;
  }
  return flaky_markdown(report, flags.top);
}

ExitStatus run_ci_report(const CiReportFlags& flags, Invocation& invocation) {
  Console& console = invocation.console;
  const bool to_file = !flags.output.empty() && flags.output != "-";
  const Form form =
      flags.form.value_or(console.json && !to_file ? Form::json : form_for(flags.output));
  if (console.json && !to_file && form != Form::json) {
    throw Error("with --json, a report in this format needs a file", {"name one with -o FILE"});
  }
  if (!flags.previous.empty() && flags.period_days) {
    throw Error("--previous and --period both say what to compare with", {"give one of them"});
  }
  const Scan scan = read_scan(flags.scan, invocation.context.limits);
  std::optional<Scan> previous;
  if (!flags.previous.empty()) previous = read_scan(flags.previous, invocation.context.limits);
  FlakyReport report = flaky_report(scan, {previous ? &*previous : nullptr, flags.period_days});
  keep_groups(report, flags.groups);
  const std::string text = written_as(form, report, flags);
  if (text.empty()) console.tell("the period had no flaky job, so the report is empty");
  if (to_file) {
    write_output(flags.output, text);
    console.show(FilesWritten{{flags.output}});
  } else {
    console.write(text);
  }
  return ExitStatus::ok;
}

}  // namespace

Command ci_report_command() {
  const auto flags = std::make_shared<CiReportFlags>();
  const std::vector<std::pair<std::string, Form>> forms{{"markdown", Form::markdown},
                                                        {"json", Form::json},
                                                        {"issue", Form::issue},
                                                        {"digest", Form::digest},
                                                        {"html", Form::html}};
  return {
      .name = "ci report",
      .summary = "Rank a scan's flaky failures by the time they cost",
      .example = "assay ci report scan.json --period 7 -o flaky.html",
      .parameters =
          {required("scan", path_value(flags->scan, "SCAN"), "A file from `ci scan`"),
           option("--format", choice_value(flags->form, forms),
                  "Default: by the file's ending, else markdown"),
           option("-o,--output", path_value(flags->output, "FILE"), "Default: standard output"),
           option("--period", number_value(flags->period_days, 0.01, 3660),
                  "Report the scan's last X days, against the X before"),
           option("--previous", path_value(flags->previous, "SCAN"),
                  "An earlier scan, for the trend"),
           option("--top", count_value(flags->top, 1),
                  "Groups written out in full (default: 1 issue, 10 in a digest, all in markdown)"),
           option("--group", texts_value(flags->groups, "ID"), "Only these groups")},
      .run = [flags](Invocation& invocation) { return run_ci_report(*flags, invocation); },
  };
}

}  // namespace assay::cli
