#pragma once

#include <optional>
#include <string>

#include "support/io/files.h"

namespace assay {

// An environment variable. One that is set but empty counts as absent, as CI systems leave them.
std::optional<std::string> environment(const std::string& name);

// Where models and cached replies live.
Path cache_folder();

}  // namespace assay
