#pragma once

#include "classifiers/registry.h"

namespace assay {

// The whole program, with these classifiers. Returns its exit status.
int run_command_line(int argc, const char* const* argv, const Registry& registry);

}  // namespace assay
