#pragma once

#include <vector>

#include "harness/store/run_source.h"

namespace assay {

// The runs in a folder and a few levels below it, oldest first, read from their records alone.
// Those that are still running are among them; one that cannot be read is left out with a warning.
std::vector<RunSource> list_runs(const Path& folder, const Notify& notify);

// A folder that holds runs, and is not itself one.
bool is_history_folder(const Path& path);

}  // namespace assay
