#pragma once

#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "classifiers/spec.h"
#include "support/json/toml.h"

namespace assay::cli {

// The classifiers that one entry of a config stands for. The entry is a SPEC, or a table of `spec`
// and settings, any of which may be a list: then there is a classifier for each combination, named
// by `name` and the values that vary. A combination goes without the settings that do not apply to
// it, and is left out if that makes it the same as another.
std::vector<Spec> expand_grid(const TomlValue& entry, const std::string& name,
                              const Registry& registry);

}  // namespace assay::cli
