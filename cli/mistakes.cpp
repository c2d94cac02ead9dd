#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/shared_parameters.h"
#include "cli/commands.h"
#include "harness/report/mistakes_report.h"
#include "harness/store/run_list.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

struct MistakesFlags {
  std::vector<std::string> runs;
  Path runs_folder = "results";
  LoadOptions load;
  Detail detail = Detail::screen;
};

// The newest run of each other classifier on the same cases, in the run's own folder. That
// `majority` errs says nothing of a label.
std::vector<RunSource> runs_beside(const RunSource& run) {
  if (!run.record) return {};
  std::map<std::string, RunSource> newest;
  for (const RunSource& other :
       list_runs(std::filesystem::weakly_canonical(run.path).parent_path(), ignore_notice)) {
    if (other.record && other.record->classifier != run.record->classifier &&
        cases_key(*other.record) == cases_key(*run.record) &&
        other.record->spec != run.record->spec && other.record->spec != "majority" &&
        other.record->status == RunStatus::finished && !other.record->settings.shard)
      newest[other.record->classifier] = other;
  }
  std::vector<RunSource> runs;
  for (const auto& entry : newest) runs.push_back(entry.second);
  return runs;
}

ExitStatus run_mistakes(const MistakesFlags& flags, Invocation& invocation) {
  std::vector<RunSource> sources =
      runs_to_show({flags.runs.front()}, flags.runs_folder, invocation).sources;
  if (sources.size() > 1) {
    throw Error(fmt::format("{} stands for {}", flags.runs.front(), counted(sources.size(), "run")),
                {"name the one to look at, such as " + sources.back().path.string()});
  }
  std::ranges::move(
      flags.runs.size() == 1
          ? runs_beside(sources.at(0))
          : runs_to_show({flags.runs.begin() + 1, flags.runs.end()}, flags.runs_folder, invocation)
                .sources,
      std::back_inserter(sources));
  const std::vector<LoadedRun> runs = load_runs(sources, completed(flags.load, invocation));
  require_fit(Purpose::score, runs.front());
  std::vector<const LoadedRun*> beside;
  for (const LoadedRun& other : std::span(runs).subspan(1)) {
    if (!unfit_for(Purpose::score, other)) beside.push_back(&other);
  }
  invocation.console.show(MistakesReport{mistakes_of(runs.front(), beside), flags.detail});
  return ExitStatus::ok;
}

}  // namespace

Command mistakes_command() {
  const auto flags = std::make_shared<MistakesFlags>();
  return {
      .name = "mistakes",
      .summary = "A run's errors as a few themes, and what mending each would win",
      .example = "assay mistakes knn",
      .parameters = joined({
          {required("runs", texts_value(flags->runs, "RUN..."),
                    "The run, then any others to set beside it"),
           runs_folder_parameter(flags->runs_folder)},
          prediction_parameters(flags->load.file),
          detail_parameters(flags->detail),
      }),
      .run = [flags](Invocation& invocation) { return run_mistakes(*flags, invocation); },
  };
}

}  // namespace assay::cli
