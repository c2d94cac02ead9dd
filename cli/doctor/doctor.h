#pragma once

#include <functional>
#include <vector>

#include "classifiers/registry.h"
#include "cli/config/config.h"
#include "cli/doctor/checkup.h"
#include "cli/doctor/probe.h"

namespace assay::cli {

// The config in force, as far as it could be read.
struct ConfigReading {
  Path file;  // Empty if there is none.
  Config config;
  std::vector<Error> faults;  // Of the file, and of settings from the environment.
};

// Looks at all that a run may need. It creates nothing, downloads nothing and pays for nothing.
Checkup check_up(const ConfigReading& reading, const Registry& registry, const Context& context,
                 const ProbeOptions& options);

}  // namespace assay::cli
