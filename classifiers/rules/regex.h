#pragma once

#include "classifiers/registry.h"

namespace assay {

// Weighted patterns: the task's own rules, or those of a TOML file. See docs/rules.md.
Kind regex_kind();

}  // namespace assay
