#pragma once

#include <string>
#include <vector>

#include "classifiers/spec.h"
#include "support/json/toml.h"

namespace assay::cli {

// The classifiers that one entry of a config stands for. The entry is a SPEC, or a table of `spec`
// and settings, any of which may be a list: then there is a classifier for each combination, named
// by `name` and the values that vary.
std::vector<Spec> expand_grid(const TomlValue& entry, const std::string& name);

}  // namespace assay::cli
