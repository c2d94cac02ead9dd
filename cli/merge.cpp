
#include <memory>

#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/suite/merge_suite.h"
#include "harness/suite/tabulate.h"

namespace assay::cli {
namespace {

struct MergeFlags {
  std::vector<std::string> shards;
  MergeOptions merge{.out = "results"};
  std::string figure;
  Detail detail = Detail::screen;
};

ExitStatus run_merge(const MergeFlags& flags, Invocation& invocation) {
  MergeOptions options = flags.merge;
  options.load = completed(options.load, invocation);
  std::optional<Results> results = merge_suite(flags.shards, options, flags.figure);
  if (!results) results = tabulate(merge_shards(flags.shards, options));
  return show_runs(report_of(std::move(*results), flags.detail), invocation.console);
}

}  // namespace

Command merge_command() {
  const auto flags = std::make_shared<MergeFlags>();
  return {
      .name = "merge",
      .summary = "Join the shards of a run or a suite",
      .example = "assay merge shards --out results",
      .parameters = joined({
          {required("shards", texts_value(flags->shards, "RUN..."), "Shards, or folders of them"),
           setting("--out", path_value(flags->merge.out, "DIR"), "Where runs go (default results)"),
           figure_parameter(flags->figure),
           setting("--positive", text_value(flags->merge.summary.positive, "LABEL"),
                   "Add ROC and precision-recall curves, for two labels")},
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_merge(*flags, invocation); },
  };
}

}  // namespace assay::cli
