#include "harness/store/run_source.h"

namespace assay {

RunSource run_in_folder(const Path& folder) {
  const RunRecord record = read_run_record(folder);
  Path predictions = folder / predictions_name;
  if (const Path packed = Path(predictions) += ".gz";
      !std::filesystem::exists(predictions) && std::filesystem::exists(packed)) {
    predictions = packed;
  }
  return {record.classifier, folder, predictions, record, read_gate_mark(folder)};
}

bool is_run_folder(const Path& path) {
  std::error_code absent;
  return std::filesystem::exists(path / "run.json", absent);
}

}  // namespace assay
