#include <memory>

#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/report/history_report.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

struct HistoryFlags {
  HistoryOptions history;
  std::size_t last = 10;
  std::vector<std::string> figures;
};

ExitStatus run_history(const HistoryFlags& flags, Invocation& invocation) {
  HistoryOptions options = flags.history;
  options.load = completed(options.load, invocation);
  for (const std::string& name : flags.figures) {
    if (find_figure(name) == nullptr)
      throw Error("--figure: there is no figure \"" + name + "\"", {suggest(name, figure_names())});
  }
  const HistoryReport report{read_history(options), flags.last, flags.figures,
                             !options.classifiers.empty()};
  invocation.console.show(report);
  return report.history.has_standing_drop() ? ExitStatus::found : ExitStatus::ok;
}

}  // namespace

Command history_command() {
  const auto flags = std::make_shared<HistoryFlags>();
  HistoryOptions& options = flags->history;
  Value pins = texts_value(options.pins, "RUN");
  pins.refers = Value::Refers::to_path;
  return {
      .name = "history",
      .summary = "Accuracy over time, and the commit where a drop began",
      .example = "assay history results --pin releases/1.0",
      .parameters = {setting("out", path_value(options.folder, "DIR"),
                             "A folder of runs (default results)"),
                     option("-c,--classifier", texts_value(options.classifiers, "NAME"),
                            "Show only this one"),
                     setting("--pin", pins, "Test against this run, not the oldest"),
                     setting("--alpha", number_value(options.alpha, 1e-9, 0.5),
                             "The chance of a false alarm (default 0.05)"),
                     option("--figure", texts_value(flags->figures, "NAME"),
                            "Also list this figure, such as mcc or ece"),
                     option("--last", count_value(flags->last, 1),
                            "List the newest N runs (default 10)")},
      .run = [flags](Invocation& invocation) { return run_history(*flags, invocation); },
  };
}

}  // namespace assay::cli
