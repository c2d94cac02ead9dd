#pragma once

#include "classifiers/registry.h"

namespace assay {

// Weighted patterns: the task's own rules, or those of a TOML file. See docs/classifiers.md.
Kind regex_kind();

}  // namespace assay
