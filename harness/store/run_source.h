#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/store/gate_mark.h"
#include "harness/store/prediction.h"
#include "harness/store/run_record.h"

namespace assay {

constexpr const char* predictions_name = "predictions.jsonl";
constexpr const char* metrics_name = "metrics.json";

struct LoadedRun;
struct MemoryTable;

// A run folder, a predictions file made anywhere, or predictions in memory.
struct RunSource {
  std::string classifier;  // The run's name for it, else the file's.
  Path path;
  Path predictions;
  std::optional<RunRecord> record;
  std::optional<GateMark> gate;
  std::shared_ptr<const std::vector<Prediction>> rows;  // In place of the file.

  // Its place in a suite, where that is known before its rows are read.
  std::string corpus;
  std::string method;  // The classifier's name, without what tells its corpora and seeds apart.
  std::string seed;

  std::shared_ptr<const MemoryTable> table;  // In place of the file, and read as one.
  std::shared_ptr<const LoadedRun> loaded;   // If set, `load_run` gives this and reads nothing.

  bool is_in_memory() const { return rows || table; }
};

// "knn on banking77, 8 a label, draw 2".
std::string title_in_suite(const RunSource& run);

// A finished or unfinished run's folder, with its record.
RunSource stored_source(const Path& folder, const RunRecord& record);

// Whatever its status.
RunSource run_in_folder(const Path& folder);

// A row needs only `label`, and `predicted` or `error`. An empty prediction is an abstention.
RunSource predictions_in_memory(const std::string& name, std::vector<Prediction> rows);

bool is_run_folder(const Path& path);

}  // namespace assay
