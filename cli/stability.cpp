#include <memory>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/report/stability_report.h"

namespace assay::cli {
namespace {

struct StabilityFlags {
  Path repeats;
  StabilityBounds bounds;
  LoadOptions load;
  Detail detail = Detail::usual;
};

ExitStatus run_stability(const StabilityFlags& flags, Invocation& invocation) {
  const StabilityReport report{
      stability_of(flags.repeats, flags.bounds, completed(flags.load, invocation).file),
      flags.detail};
  invocation.console.show(report);
  return report.stability.flakes.empty() ? ExitStatus::ok : ExitStatus::found;
}

}  // namespace

Command stability_command() {
  const auto flags = std::make_shared<StabilityFlags>();
  StabilityBounds& bounds = flags->bounds;
  return {
      .name = "stability",
      .summary = "Cases whose outcome changes between repeats",
      .example = "assay stability scores.csv --max-stddev 0.1",
      .parameters = joined({
          {required("run", path_value(flags->repeats, "RUN|FILE"),
                    "A run with repeats, one list a case, or rows of id and passed or score"),
           setting("--min-runs", count_value(bounds.min_runs, 1),
                   "Repeats that a flaky case must have (default 3)"),
           setting("--flaky-low", number_value(bounds.flaky_low, 0, 1),
                   "The lowest flaky pass rate (default 0.1)"),
           setting("--flaky-high", number_value(bounds.flaky_high, 0, 1),
                   "The highest flaky pass rate (default 0.9)"),
           setting("--max-stddev", number_value(bounds.max_stddev, 0, 1e9),
                   "Scores that spread more are flaky (default 0.2)")},
          prediction_parameters(flags->load.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_stability(*flags, invocation); },
  };
}

}  // namespace assay::cli
