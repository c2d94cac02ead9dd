#pragma once

#include <vector>

#include "cli/arguments/command.h"

namespace assay::cli {

// The parameters that every command takes.
std::vector<Parameter> general_parameters(Console& console, Path& config);
std::vector<Parameter> limit_parameters(Limits& limits);

}  // namespace assay::cli
