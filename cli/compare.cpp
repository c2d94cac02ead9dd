#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/api.h"
#include "harness/report/comparison_report.h"
#include "harness/report/markdown.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct CompareFlags {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  CompareOptions compare;
  LoadOptions load;
  Path markdown;
  Detail detail = Detail::usual;
};

ExitStatus run_compare(const CompareFlags& flags, Invocation& invocation) {
  const std::vector<RunSource> sources =
      find_runs(with_names_resolved(flags.runs, flags.runs_folder));
  const ComparisonReport report{compare(sources, flags.compare, completed(flags.load, invocation)),
                                flags.detail};
  if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(report));
  invocation.console.show(report);
  return ExitStatus::ok;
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
          {runs_folder_parameter(flags->runs_folder)},
          prediction_parameters(flags->load.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_compare(*flags, invocation); },
  };
}

}  // namespace assay::cli
