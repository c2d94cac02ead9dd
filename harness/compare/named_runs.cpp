#include "harness/compare/named_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "harness/compare/corpora.h"
#include "harness/store/run_list.h"
#include "support/text/text.h"

namespace assay {
namespace {

// `runs` are oldest first.
std::vector<RunSource> newest_of_each_cell(std::vector<RunSource> runs) {
  name_corpora(runs);
  using CellKey = std::tuple<std::string, std::string, std::size_t>;
  std::map<CellKey, std::map<std::size_t, const RunSource*>> cells;
  for (const RunSource& run : runs | std::views::reverse) {
    const RunSettings& settings = run.record->settings;
    auto& draws = cells[{run.corpus, run.classifier, settings.per_label}];
    const RunRecord& newer = draws.empty() ? *run.record : *draws.begin()->second->record;
    if (newer.settings.seed == settings.seed && method_key(newer) == method_key(*run.record))
      draws.emplace(settings.draw, &run);
  }
  std::vector<RunSource> newest;
  for (const auto& [key, draws] : cells) {
    for (const auto& draw : draws) newest.push_back(*draw.second);
  }
  return newest;
}

// An earlier score must not stand in for a cell that has since failed.
bool has_failed_since(const RunSource& run, const SuiteRecord& suite) {
  return run.record->time < suite.time &&
         has_failed(suite.failures, run.record->corpus.name, run.classifier);
}

bool is_suite_record(const Path& path) {
  return path.filename().string().starts_with("suite-2") && path.extension() == ".json";
}

void add_predictions_files(const Path& folder, std::set<std::string>& files,
                           std::vector<std::string>& others) {
  static const std::set<std::string> endings{".csv",     ".tsv",  ".jsonl", ".json",
                                             ".parquet", ".xlsx", ".eval"};
  std::error_code unreadable;
  if (is_run_folder(folder) || std::filesystem::exists(folder / metrics_name, unreadable)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const Path& path = entry.path();
    if (path.filename().string().starts_with('.') || is_suite_record(path)) continue;
    if (entry.is_directory(unreadable) && !entry.is_symlink(unreadable)) {
      add_predictions_files(path, files, others);
    } else if (endings.contains((path.extension() == ".gz" ? path.stem() : path).extension())) {
      files.insert(path);
    } else {
      others.push_back(path);
    }
  }
}

std::vector<std::string> paths_in_folder(const Path& folder, const Notify& notify,
                                         bool pass_over_unfinished, NamedRuns& named) {
  std::vector<RunSource> runs = list_runs(folder, notify);
  const std::optional<SuiteRecord> suite = last_suite_in(folder, runs);
  if (suite && (!named.suite || !suite->is_whole())) named.suite = suite;
  std::erase_if(runs, [&](const RunSource& run) {
    if (!pass_over_unfinished || run.record->status != RunStatus::running) return false;
    notify(fmt::format("left out: {}: the run is unfinished", run.path.string()));
    return true;
  });
  std::vector<std::string> paths;
  for (const RunSource& run : newest_of_each_cell(runs)) {
    if (!suite || !has_failed_since(run, *suite)) paths.push_back(run.path);
  }
  named.older += runs.size() - paths.size();
  if (!paths.empty()) return paths;
  paths = predictions_files_in(folder, notify);
  if (paths.empty()) return {folder};  // To be refused.
  return paths;
}

// A record's command is not what made the runs, if other commands made some of them.
bool has_other_runs(const NamedRuns& named) {
  return std::ranges::any_of(named.sources, [&](const RunSource& run) {
    return std::ranges::count(named.suite->runs, run.path.filename().string(),
                              &RunInSuite::folder) == 0;
  });
}

}  // namespace

std::vector<std::string> predictions_files_in(const Path& folder, const Notify& notify) {
  std::set<std::string> files;
  std::vector<std::string> others;
  add_predictions_files(folder, files, others);
  std::ranges::sort(others);
  if (!files.empty() && !others.empty())
    notify("left out for their endings, unless you name them: " + join_some(others, 3));
  return {files.begin(), files.end()};
}

NamedRuns find_named_runs(const std::vector<std::string>& paths, const Notify& notify,
                          bool pass_over_unfinished) {
  NamedRuns named{.paths = paths};
  std::vector<std::string> chosen;
  for (const std::string& path : paths) {
    if (is_history_folder(path)) {
      std::ranges::move(paths_in_folder(path, notify, pass_over_unfinished, named),
                        std::back_inserter(chosen));
    } else if (is_suite_record(path)) {
      named.suite = read_suite_record(path);
      if (named.suite->runs.empty()) throw Error(Place{path}, "the suite has no finished run");
      for (const RunInSuite& run : named.suite->runs)
        chosen.push_back(Path(path).parent_path() / run.folder);
    } else {
      chosen.push_back(path);
    }
  }
  named.sources = find_runs(chosen);
  name_corpora(named.sources);
  if (named.suite && named.suite->is_whole() && !named.suite->is_part() && has_other_runs(named))
    named.suite.reset();
  return named;
}

std::vector<RunSource> last_evaluation_of(const std::string& classifier,
                                          std::vector<RunSource> runs) {
  std::erase_if(runs, [&](const RunSource& run) { return run.classifier != classifier; });
  if (runs.empty()) return {};
  const RunRecord last = *runs.back().record;
  if (last.corpora.empty() && last.settings.per_label == 0) return {runs.back()};
  std::erase_if(runs, [&](const RunSource& run) {
    return last.corpora.empty() ? cases_key(*run.record) != cases_key(last)
                                : run.record->corpora != last.corpora;
  });
  return newest_of_each_cell(std::move(runs));
}

}  // namespace assay
