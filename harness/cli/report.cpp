#include <memory>

#include "harness/cli/commands.h"
#include "harness/cli/html_parameters.h"
#include "harness/cli/shared_parameters.h"
#include "harness/compare/baseline.h"
#include "harness/report/files_report.h"
#include "harness/report/formats.h"
#include "harness/run/run_list.h"

namespace assay {
namespace {

struct ReportFlags {
  std::vector<std::string> runs;
  std::optional<ReportFormat> format;
  Path output;
  LoadOptions load;
  Detail detail = Detail::usual;
  HtmlOptions html;
};

ExitStatus run_report(const ReportFlags& flags, Invocation& invocation) {
  const bool to_file = !flags.output.empty() && flags.output != "-";
  if (invocation.console.json && !to_file) {
    throw Error("with --json, the report needs a file", {"name one with -o FILE"});
  }
  const std::vector<RunSource> sources =
      runs_to_judge(flags.runs, invocation.context.notify, /*pass_over_unfinished=*/true);
  HtmlOptions html = completed(flags.html, flags.load, invocation);
  if (html.history.empty() && is_history_folder(flags.runs.front()))
    html.history = flags.runs.front();
  const std::string report = report_in(flags.format.value_or(format_for(flags.output)),
                                       load_runs(sources, html.load), flags.detail, html);
  if (to_file) {
    write_atomically(flags.output, report);
    invocation.console.show(FilesWritten{{flags.output}});
  } else {
    invocation.console.write(report);
  }
  return ExitStatus::ok;
}

}  // namespace

Command report_command() {
  const auto flags = std::make_shared<ReportFlags>();
  return {
      .name = "report",
      .summary = "Write runs as a page to explore, Markdown, LaTeX, JUnit XML or CSV",
      .example = "assay report results --format html -o report.html",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN..."),
                    "Runs; a folder of them means each classifier's newest"),
           option("--format", choice_value(flags->format, report_formats()),
                  "Default: by the file's ending"),
           option("-o,--output", path_value(flags->output, "FILE"), "Default: standard output"),
           option("--history", path_value(flags->html.history, "DIR"),
                  "Earlier runs, for the page's history")},
          html_parameters(flags->html),
          prediction_column_parameters(flags->load.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_report(*flags, invocation); },
  };
}

}  // namespace assay
