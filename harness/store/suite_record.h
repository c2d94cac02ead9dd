#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/store/changes.h"
#include "harness/store/run_source.h"

namespace assay {

// A classifier that has no score on a corpus.
struct CellFailure {
  std::string corpus;
  std::string classifier;
  std::string reason;
  std::vector<std::string> hints;
};

inline bool has_failed(std::span<const CellFailure> failures, std::string_view corpus,
                       std::string_view classifier) {
  return std::ranges::any_of(failures, [&](const CellFailure& cell) {
    return cell.corpus == corpus && cell.classifier == classifier;
  });
}

// A finished run of a suite.
struct RunInSuite {
  std::string corpus;
  std::string classifier;
  std::size_t per_label = 0;
  std::size_t draw = 0;
  std::string folder;  // Beside the record.
  RunFacts facts;
  double accuracy = 0;
  std::string outcomes;  // A hash of which cases it got right.
};

// The content of suite-TIME.json, which lies beside the suite's runs.
struct SuiteRecord {
  Path file;
  bool finished = false;  // Whether every cell has been tried.
  std::string time;       // When it was last started.
  std::vector<std::string> command;
  std::vector<std::string> corpora;
  std::string plan;  // Equal for the shards of one suite.
  std::optional<Shard> shard;
  std::vector<RunInSuite> runs;
  std::vector<CellFailure> failures;

  bool is_whole() const { return finished && failures.empty(); }
  bool is_part() const { return shard && shard->count > 1; }
};

void to_json(Json& json, const CellFailure& failure);

// In `folder`, for a suite that starts at `time`.
Path suite_record_file(const Path& folder, const std::string& time);

void write_suite_record(const SuiteRecord& record);
SuiteRecord read_suite_record(const Path& file);

// Those in a folder, oldest first. One that cannot be read is left out with a warning.
std::vector<SuiteRecord> list_suite_records(const Path& folder, const Notify& notify);

// That of the last evaluation in a folder, if it was a suite. `runs` are the folder's.
std::optional<SuiteRecord> last_suite_in(const Path& folder, std::span<const RunSource> runs);

}  // namespace assay
