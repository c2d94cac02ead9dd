#include <memory>

#include "cli/arguments/api_flags.h"
#include "cli/commands.h"
#include "harness/report/gate_report.h"
#include "harness/report/markdown.h"
#include "support/io/inputs.h"

namespace assay::cli {
namespace {

struct GateArguments {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  GateFlags gate;
  Path markdown;
  Path junit;
};

ExitStatus run_gate(const GateArguments& flags, Invocation& invocation) {
  const std::vector<std::string> paths = with_names_resolved(flags.runs, flags.runs_folder);
  const GateResult result = flags.gate.gate(find_named_runs(paths, invocation.context.notify),
                                            flags.runs_folder, invocation);
  if (!flags.markdown.empty()) write_output(flags.markdown, markdown_of(result));
  if (!flags.junit.empty()) write_output(flags.junit, junit_of(result));
  invocation.console.show(result);
  if (result.outcome() == GateOutcome::inconclusive) return ExitStatus::failed;
  return result.passed() ? ExitStatus::ok : ExitStatus::found;
}

}  // namespace

Command gate_command() {
  const auto flags = std::make_shared<GateArguments>();
  return {
      .name = "gate",
      .summary = "Pass or fail a run against a baseline, for CI",
      .example = "assay gate new-runs --baseline history --min recall:fraud=0.9 --max ece=0.05",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN..."),
                    "Runs; a folder of them means each classifier's newest")},
          flags->gate.parameters(),
          {option("--markdown", path_value(flags->markdown, "FILE"),
                  "Also write the result as Markdown"),
           option("--junit", path_value(flags->junit, "FILE"), "Also write it as JUnit XML")},
          {runs_folder_parameter(flags->runs_folder)},
      }),
      .run = [flags](Invocation& invocation) { return run_gate(*flags, invocation); },
  };
}

}  // namespace assay::cli
