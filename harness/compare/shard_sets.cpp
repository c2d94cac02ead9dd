#include "harness/compare/shard_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/store/changes.h"
#include "harness/store/run_list.h"
#include "support/text/text.h"

namespace assay {
namespace {

Shard shard_of(const RunSource& run) { return *run.record->settings.shard; }

bool is_finished(const RunSource& run) { return run.record->status == RunStatus::finished; }

std::vector<RunSource> shards_at(const Path& path, const Notify& notify) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) throw file_error(path, "read", ENOENT);
  std::vector<RunSource> runs;
  if (is_history_folder(path)) {
    runs = list_runs(path, notify);
  } else {
    runs.push_back(std::filesystem::is_directory(path) ? run_in_folder(path) : find_run(path));
  }
  std::erase_if(runs,
                [](const RunSource& run) { return !run.record || !run.record->settings.shard; });
  if (runs.empty()) {
    throw Error(Place{path.string()}, "there is no shard here",
                {"name the folders that `assay eval --shard I/N` made, or a folder of them"});
  }
  return runs;
}

// Each machine may have its own reply cache, and its own server for a model known by its digest.
std::string whole_run_key(RunRecord record) {
  const auto digest = record.identity.find("model_digest");
  if (digest != record.identity.end() && !digest->second.empty()) record.identity.erase("server");
  record.settings.shard.reset();
  record.settings.cache = true;
  return run_key(record);
}

void check_alike(const RunSource& a, const RunSource& b) {
  const RunRecord& first = *a.record;
  const RunRecord& second = *b.record;
  const bool same_commit =
      !first.commit || !second.commit || first.commit->sha == second.commit->sha;
  const bool same_count = shard_of(a).count == shard_of(b).count;
  if (same_commit && same_count && whole_run_key(first) == whole_run_key(second)) return;
  std::vector<std::string> hints;
  if (!same_count) {
    hints.push_back(fmt::format("shards: {} against {}", shard_of(a).count, shard_of(b).count));
  }
  for (const Change& change : changes_between(first, second)) {
    hints.push_back(
        fmt::format("{}: \"{}\" against \"{}\"", change.what, change.before, change.after));
  }
  if (first.cases_hash != second.cases_hash) hints.emplace_back("they chose different cases");
  hints.emplace_back("make every shard with one command, and give each evaluation its own --out");
  throw Error(fmt::format("{} and {} are not shards of one run", a.path.string(), b.path.string()),
              hints);
}

// A task that was killed and started again elsewhere leaves an attempt beside its finished shard.
RunSource finished_one(const std::vector<RunSource>& attempts, const Notify& notify) {
  const Shard shard = shard_of(attempts.front());
  const auto found = std::ranges::find_if(attempts, is_finished);
  if (found == attempts.end()) {
    throw Error(Place{attempts.back().path.string()},
                fmt::format("shard {}/{} is unfinished", shard.index, shard.count),
                {"the command that started it finishes it"});
  }
  for (const RunSource& other : attempts) {
    if (&other == &*found) continue;
    if (is_finished(other)) {
      throw Error(fmt::format("shard {}/{} of {} is there twice", shard.index, shard.count,
                              other.classifier),
                  {found->path.string(), other.path.string(), "leave one of them out"});
    }
    notify(fmt::format("left out {}, an unfinished attempt at a shard that is finished",
                       other.path.string()));
  }
  return *found;
}

ShardSet complete_set(const std::vector<RunSource>& runs, const Notify& notify) {
  const auto with_commit = std::ranges::find_if(
      runs, [](const RunSource& run) { return run.record->commit.has_value(); });
  const RunSource& model = with_commit == runs.end() ? runs.front() : *with_commit;
  std::map<std::size_t, std::vector<RunSource>> attempts;
  for (const RunSource& run : runs) {
    check_alike(model, run);
    attempts[shard_of(run).index].push_back(run);
  }
  const std::size_t count = shard_of(model).count;
  ShardSet set;
  std::vector<std::string> missing;
  for (std::size_t index = 1; index <= count; ++index) {
    if (attempts.contains(index)) {
      set.push_back(finished_one(attempts[index], notify));
    } else {
      missing.push_back(fmt::format("{}/{}", index, count));
    }
  }
  if (!missing.empty()) {
    throw Error(
        fmt::format("{} is missing {}: {}", model.classifier, counted(missing.size(), "shard"),
                    join_some(missing)),
        {"name every shard; `assay eval` with --shard " + missing.front() + " makes that one"});
  }
  return set;
}

}  // namespace

std::vector<ShardSet> find_shard_sets(const std::vector<std::string>& paths, const Notify& notify) {
  std::map<std::string, std::size_t> place_of_name;
  std::vector<std::vector<RunSource>> by_classifier;
  for (const std::string& path : paths) {
    for (RunSource& run : shards_at(path, notify)) {
      const auto [place, is_new] = place_of_name.emplace(run.classifier, by_classifier.size());
      if (is_new) by_classifier.emplace_back();
      by_classifier[place->second].push_back(std::move(run));
    }
  }
  for (std::vector<RunSource>& runs : by_classifier) runs = complete_set(runs, notify);
  return by_classifier;
}

}  // namespace assay
