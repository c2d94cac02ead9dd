#pragma once

#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "cli/config/config.h"

namespace assay::cli {

// A classifier as a stored run knows it. A predictions file has only a name.
struct RecordedStage {
  std::string name;
  std::string spec;
  double threshold = 0;
};

struct CascadeEntry {
  std::string name;  // One that the config does not use yet.
  std::string toml;
  std::vector<std::string> to_do;  // What the user must add before it runs.
};

// The table that runs these stages when it is added to the end of `config`'s file.
CascadeEntry cascade_entry(const std::vector<RecordedStage>& stages, const Config& config,
                           const Registry& registry);

}  // namespace assay::cli
