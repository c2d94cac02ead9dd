#pragma once

#include <string>

#include "cli/reference/outline.h"

namespace assay::cli {

// Each completes the command `program`, whose name must need no quotes.
std::string bash_completions(const Outline& outline, const std::string& program);
std::string zsh_completions(const Outline& outline, const std::string& program);
std::string fish_completions(const Outline& outline, const std::string& program);

}  // namespace assay::cli
