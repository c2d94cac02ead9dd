#pragma once

#include <vector>

#include "support/io/files.h"

namespace assay::cli {

// Writes a commented config and task into `folder`, with a few cases to try them on. It writes
// nothing if one of the files is there, unless `overwrite` is set.
std::vector<Path> write_starter_files(const Path& folder, bool overwrite);

}  // namespace assay::cli
