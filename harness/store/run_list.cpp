#include "harness/store/run_list.h"

#include <algorithm>

namespace assay {
namespace {

constexpr int deepest_level = 3;

void add_runs_below(const Path& folder, int level, const Notify& notify,
                    std::vector<RunSource>& runs) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (is_history_folder(entry.path())) {
      if (level < deepest_level) add_runs_below(entry.path(), level + 1, notify, runs);
    } else if (entry.is_directory(unreadable)) {
      try {
        runs.push_back(run_in_folder(entry.path()));
      } catch (const Error& error) {
        notify(std::string("left out: ") + error.what());
      }
    }
  }
}

}  // namespace

bool is_history_folder(const Path& path) {
  std::error_code absent;
  return std::filesystem::is_directory(path, absent) && !is_run_folder(path);
}

std::vector<RunSource> list_runs(const Path& folder, const Notify& notify) {
  std::vector<RunSource> runs;
  add_runs_below(folder, 1, notify, runs);
  std::ranges::sort(runs, {},
                    [](const RunSource& run) { return std::tie(run.record->time, run.path); });
  return runs;
}

}  // namespace assay
