#include <memory>

#include "cli/arguments/api_flags.h"
#include "cli/commands.h"
#include "harness/report/markdown.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct CompareArguments {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  CompareFlags compare;
  Path markdown;
  Detail detail = Detail::usual;
};

ExitStatus run_compare(const CompareArguments& flags, Invocation& invocation) {
  const auto show = [&](const auto& report) {
    if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(report));
    invocation.console.show(report);
    return ExitStatus::ok;
  };
  const NamedRuns named = runs_to_show(flags.runs, flags.runs_folder, invocation);
  return std::visit(show, flags.compare.compare(named, flags.detail, invocation));
}

}  // namespace

Command compare_command() {
  const auto flags = std::make_shared<CompareArguments>();
  return {
      .name = "compare",
      .summary = "Paired differences between runs, and whether they are more than chance",
      .example = "assay compare v1 v2",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN RUN..."),
                    "Classifiers' names, run folders or predictions files")},
          flags->compare.parameters(),
          {option("--markdown", path_value(flags->markdown, "FILE"),
                  "Also write the result as Markdown")},
          {runs_folder_parameter(flags->runs_folder)},
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_compare(*flags, invocation); },
  };
}

}  // namespace assay::cli
