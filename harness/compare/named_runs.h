#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/store/suite_record.h"

namespace assay {

// The runs that a command's arguments stand for.
struct NamedRuns {
  std::vector<RunSource> sources;
  std::vector<std::string> paths;    // That named them, if any did.
  std::size_t older = 0;             // Runs of the folders that newer ones stand in for.
  std::optional<SuiteRecord> suite;  // One that was named, or the last thing run in a folder.
};

// Those in and below a folder, by their endings.
std::vector<std::string> predictions_files_in(const Path& folder, const Notify& notify);

// A folder stands for each classifier's newest run on each corpus, with its other draws, or else
// for its predictions files. A suite's record stands for its runs. An unfinished run is refused, or
// with `pass_over_unfinished` left out with a notice.
NamedRuns find_named_runs(const std::vector<std::string>& paths, const Notify& notify,
                          bool pass_over_unfinished = false);

// Of `runs`, oldest first, the newest of a classifier and the rest of that evaluation: its other
// corpora and draws.
std::vector<RunSource> last_evaluation_of(const std::string& classifier,
                                          std::vector<RunSource> runs);

}  // namespace assay
