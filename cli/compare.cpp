#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/api.h"
#include "harness/report/comparison_report.h"
#include "harness/report/markdown.h"
#include "harness/suite/placing.h"
#include "harness/suite/tabulate.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct CompareFlags {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  CompareOptions compare;
  LoadOptions load;
  std::string figure;
  Path markdown;
  Detail detail = Detail::usual;
};

bool have_rivals(std::span<const LoadedRun> runs) {
  return std::ranges::any_of(arrange(runs),
                             [](const SuiteColumn& column) { return column.cells.size() > 1; });
}

ExitStatus run_compare(const CompareFlags& flags, Invocation& invocation) {
  const auto show = [&](const auto& report) {
    if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(report));
    invocation.console.show(report);
    return ExitStatus::ok;
  };
  const NamedRuns named = runs_to_show(flags.runs, flags.runs_folder, invocation);
  std::vector<LoadedRun> runs = load_and_place(named.sources, completed(flags.load, invocation));
  if (runs.size() > 2 && need_a_table(arrange(runs)) && have_rivals(runs)) {
    return show(report_of(score_suite(std::move(runs), {.figure = flags.figure}, named.suite),
                          flags.detail));
  }
  return show(ComparisonReport{compare_all(runs, flags.compare), flags.detail});
}

}  // namespace

Command compare_command() {
  const auto flags = std::make_shared<CompareFlags>();
  return {
      .name = "compare",
      .summary = "Paired differences between runs, and whether they are more than chance",
      .example = "assay compare v1 v2",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN RUN..."),
                    "Classifiers' names, run folders or predictions files"),
           setting("--alpha", number_value(flags->compare.alpha, 1e-9, 0.5),
                   "The chance of a false alarm (default 0.05)"),
           option("--seed", count_value(flags->compare.seed, 0),
                  "For the winner's expected score (default 0)"),
           option("--markdown", path_value(flags->markdown, "FILE"),
                  "Also write the result as Markdown")},
          {runs_folder_parameter(flags->runs_folder), figure_parameter(flags->figure)},
          prediction_parameters(flags->load.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_compare(*flags, invocation); },
  };
}

}  // namespace assay::cli
