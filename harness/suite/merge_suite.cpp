#include "harness/suite/merge_suite.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/store/run_list.h"
#include "harness/suite/tabulate.h"

namespace assay {
namespace {

void add_shard_records(const Path& folder, int levels, const Notify& notify,
                       std::vector<SuiteRecord>& records) {
  std::ranges::copy_if(list_suite_records(folder, notify), std::back_inserter(records),
                       [](const SuiteRecord& record) { return record.shard.has_value(); });
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (levels > 1 && is_history_folder(entry.path()))
      add_shard_records(entry.path(), levels - 1, notify, records);
  }
}

// The newest attempt at each, in order.
std::vector<SuiteRecord> whole_set_of(std::vector<SuiteRecord> records) {
  std::ranges::stable_sort(records, std::greater(), &SuiteRecord::time);
  const std::size_t count = records.front().shard->count;
  std::vector<SuiteRecord> set;
  for (std::size_t index = 1; index <= count; ++index) {
    const std::string name = fmt::format("{}/{}", index, count);
    const auto found = std::ranges::find(
        records, index, [](const SuiteRecord& record) { return record.shard->index; });
    if (found == records.end()) {
      throw Error("the suite is missing shard " + name,
                  {"name every shard; `assay eval` with --shard " + name + " makes that one"});
    }
    const Place place{found->file.string()};
    if (found->plan != records.front().plan || found->shard->count != count) {
      throw Error(place, "it is not a shard of the same suite as " + records.front().file.string(),
                  {"make every shard with one command, and give each evaluation its own --out"});
    }
    if (!found->finished)
      throw Error(place, "shard " + name + " is unfinished",
                  {"the command that started it finishes it"});
    set.push_back(*found);
  }
  return set;
}

}  // namespace

std::optional<Results> merge_suite(const std::vector<std::string>& paths,
                                   const MergeOptions& options, const std::string& figure) {
  std::vector<SuiteRecord> records;
  for (const std::string& path : paths)
    add_shard_records(path, 3, options.load.file.notify, records);
  if (records.empty()) return std::nullopt;
  const std::vector<SuiteRecord> shards = whole_set_of(std::move(records));
  SuiteRecord whole{.finished = true,
                    .time = time_now(),
                    .command = shards.front().command,
                    .corpora = shards.front().corpora,
                    .plan = shards.front().plan};
  whole.file = suite_record_file(options.out, whole.time);
  std::vector<LoadedRun> parts;  // All are read before any is written.
  for (const SuiteRecord& shard : shards) {
    for (const RunInSuite& run : shard.runs) {
      parts.push_back(load_run(find_run(shard.file.parent_path() / run.folder), options.load));
      whole.runs.push_back(run);
    }
    for (const CellFailure& cell : shard.failures) {
      if (!has_failed(whole.failures, cell.corpus, cell.classifier)) whole.failures.push_back(cell);
    }
  }
  make_folders(options.out);
  std::vector<RunSummary> runs;
  for (LoadedRun& part : parts) {
    const RunSource source = part.source;
    const bool is_there = std::filesystem::equivalent(source.path / "..", options.out);
    runs.push_back(is_there ? summarise(std::move(part), options.summary)
                            : store_together(*source.record, {source}, options));
    whole.runs[runs.size() - 1].folder = runs.back().source.path.filename();
  }
  write_suite_record(whole);
  return tabulate(std::move(runs), figure, whole);
}

}  // namespace assay
