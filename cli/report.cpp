#include <algorithm>
#include <memory>

#include "cli/arguments/html_parameters.h"
#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "cli/report_formats.h"
#include "harness/compare/baseline.h"
#include "harness/report/files_report.h"
#include "harness/store/run_list.h"
#include "harness/suite/placing.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct ReportFlags {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  std::optional<ReportFormat> format;
  Path output;
  ScoreOptions score;
  Detail detail = Detail::usual;
  HtmlOptions html;
};

ExitStatus run_report(const ReportFlags& flags, Invocation& invocation) {
  const bool to_file = !flags.output.empty() && flags.output != "-";
  if (invocation.console.json && !to_file) {
    throw Error("with --json, the report needs a file", {"name one with -o FILE"});
  }
  const NamedRuns named = runs_to_show(flags.runs, flags.runs_folder, invocation);
  HtmlOptions html = completed(flags.html, flags.score.load, invocation);
  if (html.history.empty() && is_history_folder(flags.runs.front()))
    html.history = flags.runs.front();
  const ReportFormat format = flags.format.value_or(format_for(flags.output));
  if (format == ReportFormat::parquet && !to_file)
    throw Error("Parquet needs a file", {"name one with -o FILE"});
  std::vector<LoadedRun> runs = load_and_place(named.sources, html.load, flags.score.by);
  // A list of cases states no score, and is how to see what went wrong.
  if (format != ReportFormat::csv && format != ReportFormat::parquet &&
      format != ReportFormat::junit) {
    const auto is_scored = [](const LoadedRun& run) { return !unfit_for(Purpose::score, run); };
    const bool some_are = std::ranges::any_of(runs, is_scored);
    for (const LoadedRun& run : runs) {
      if (is_scored(run)) continue;
      if (!some_are || !is_history_folder(flags.runs.front())) require_fit(Purpose::score, run);
      invocation.console.notice(unfit_for(Purpose::score, run)->error(run.source).what());
    }
  }
  if (named.suite && !named.suite->is_whole())
    invocation.console.notice("the suite is unfinished or has failed cells, so the table has gaps");
  const std::string report =
      report_in({format, flags.detail, flags.score, html, named.suite}, std::move(runs));
  if (to_file) {
    write_output(flags.output, report);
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
      .summary = "Write runs as a page to explore, Markdown, LaTeX, JUnit XML, CSV or Parquet",
      .example = "assay report results --format html -o report.html",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN..."),
                    "Runs; a folder means each classifier's newest on each corpus"),
           option("--format", choice_value(flags->format, report_formats()),
                  "Default: by the file's ending"),
           option("-o,--output", path_value(flags->output, "FILE"), "Default: standard output"),
           option("--history", path_value(flags->html.history, "DIR"),
                  "Earlier runs, for the page's history")},
          html_parameters(flags->html),
          {runs_folder_parameter(flags->runs_folder)},
          table_parameters(flags->score),
          prediction_parameters(flags->score.load.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_report(*flags, invocation); },
  };
}

}  // namespace assay::cli
