#pragma once

#include <string>

#include "support/io/files.h"
#include "support/limits.h"

namespace assay {

// One file of a zip or tar archive. Nothing is unpacked to disk, so no path or link in the archive
// can lead anywhere. Errors name `origin`.
std::string read_archive_member(const Path& file, const std::string& member,
                                const std::string& origin, const Limits& limits);

}  // namespace assay
