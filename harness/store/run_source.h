#pragma once

#include <optional>
#include <string>

#include "harness/store/gate_mark.h"
#include "harness/store/run_record.h"

namespace assay {

constexpr const char* predictions_name = "predictions.jsonl";
constexpr const char* metrics_name = "metrics.json";

// A run folder, or a predictions file made anywhere.
struct RunSource {
  std::string classifier;  // The run's name for it, else the file's.
  Path path;
  Path predictions;
  std::optional<RunRecord> record;
  std::optional<GateMark> gate;
};

// Whatever its status.
RunSource run_in_folder(const Path& folder);

bool is_run_folder(const Path& path);

}  // namespace assay
