#pragma once

#include <string>

#include "cli/reference/outline.h"

namespace assay::cli {

// assay(1), in roff.
std::string man_page(const Outline& outline);

}  // namespace assay::cli
