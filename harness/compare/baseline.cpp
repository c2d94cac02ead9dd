#include "harness/compare/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/run/other_tools/tool_logs.h"
#include "harness/run/run_list.h"

namespace assay {
namespace {

// A copy of a run is still that run.
bool is_same_run(const RunSource& a, const RunSource& b) {
  std::error_code absent;
  const RunAddress first = run_address(a.predictions);
  const RunAddress second = run_address(b.predictions);
  if (std::filesystem::equivalent(first.file, second.file, absent)) return first.run == second.run;
  return a.record && b.record && a.record->time == b.record->time &&
         run_key(*a.record) == run_key(*b.record);
}

bool could_be_baseline(const RunRecord& earlier, const RunRecord& run) {
  return is_whole(earlier) && earlier.classifier == run.classifier && earlier.time < run.time &&
         earlier.settings.scored_on == run.settings.scored_on &&
         (!earlier.settings.limit || earlier.settings.limit == run.settings.limit);
}

Baseline newest_in_history(const RunSource& run, const Path& folder, const Notify& notify) {
  if (!run.record) {
    throw Error(Place{run.path.string()},
                "a predictions file has no name or time to find a baseline by",
                {"give --baseline one run or file, not a folder of runs"});
  }
  std::optional<RunSource> same_corpus;
  std::optional<RunSource> same_name;
  for (const RunSource& earlier : list_runs(folder, notify)) {
    if (!could_be_baseline(*earlier.record, *run.record)) continue;
    if (earlier.record->corpus.hash == run.record->corpus.hash) same_corpus = earlier;
    if (earlier.record->corpus.name == run.record->corpus.name) same_name = earlier;
  }
  if (same_corpus) return {same_corpus};
  if (!same_name) {
    return {.why_none = fmt::format("{} has no earlier whole run of {} on this corpus",
                                    folder.string(), run.record->classifier)};
  }
  notify(fmt::format("the corpus {} has changed since the baseline {}", run.record->corpus.name,
                     same_name->path.string()));
  return {same_name};
}

}  // namespace

std::vector<RunSource> runs_to_judge(const std::vector<std::string>& paths, const Notify& notify,
                                     bool pass_over_unfinished) {
  std::vector<std::string> chosen;
  for (const std::string& path : paths) {
    std::map<std::string, Path> newest;
    if (is_history_folder(path)) {
      for (const RunSource& run : list_runs(path, notify)) {
        if (pass_over_unfinished && run.record->status == RunStatus::running) {
          notify(fmt::format("left out: {}: the run is unfinished", run.path.string()));
        } else {
          newest[run.classifier] = run.path;
        }
      }
    }
    if (newest.empty()) newest[""] = path;
    for (const auto& entry : newest) chosen.push_back(entry.second);
  }
  return find_runs(chosen);
}

Baseline find_baseline(const RunSource& run, const Path& place, const Notify& notify) {
  if (place.empty()) return {.why_none = "no --baseline was given"};
  std::error_code absent;
  if (place != "-" && !std::filesystem::exists(run_address(place).file, absent)) {
    return {.why_none = fmt::format("the baseline {} does not exist", place.string())};
  }
  if (is_history_folder(place)) return newest_in_history(run, place, notify);
  // Of a file with several runs, such as promptfoo's, the baseline is the one of the same name.
  Path chosen = place;
  if (const std::vector<NamedRun> logged = runs_in_tool_log(place); logged.size() > 1) {
    const std::vector<NamedRun> own = runs_in_tool_log(run.path);
    const std::string& name = own.empty() ? run.classifier : own.front().name;
    const auto same = std::ranges::find(logged, name, &NamedRun::name);
    if (same == logged.end()) {
      return {.why_none = fmt::format("{0} holds no run \"{1}\"; '{0}#1' is its first",
                                      place.string(), name)};
    }
    chosen = same->path;
  }
  RunSource baseline = find_run(chosen);
  if (is_same_run(run, baseline)) {
    return {.why_none = fmt::format("{} cannot be its own baseline", run.path.string())};
  }
  if (baseline.record && !baseline.record->settings.subset.empty()) {
    throw Error(Place{place.string()}, "the run is a subset, and a subset is never a baseline",
                {"make the baseline without --where and --wrong-in"});
  }
  return {baseline};
}

}  // namespace assay
