#pragma once

#include <string>

#include "harness/cli/reference/outline.h"

namespace assay {

// assay(1), in roff.
std::string man_page(const Outline& outline);

}  // namespace assay
