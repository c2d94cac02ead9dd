#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "flaky/github/clone.h"

namespace assay::flaky {

struct ChangedFunctions {
  std::size_t added = 0;
  std::size_t removed = 0;
  std::size_t changed = 0;     // In body or signature, white space aside.
  std::size_t signatures = 0;  // Those of `changed` with other parameters or another result.
};

// The name under which Universal Ctags, with JSON output, can be started here.
std::optional<std::string> find_ctags();

// Parses each file as it was and as it is. Absent if the parser fails.
std::optional<ChangedFunctions> changed_functions(const std::string& ctags, const GitClone& clone,
                                                  std::span<const ChangedFile> files);

}  // namespace assay::flaky
