#pragma once

#include <string_view>

#include "flaky/data.h"
#include "support/io/files.h"

namespace assay::flaky {

// Writes the made-up repository of `ci scan --demo` as saved replies.
inline void write_demo_runs(const Path& folder) {
  constexpr std::string_view prefix = "ci-demo/";
  for (const EmbeddedFile& file : flaky_data()) {
    if (file.path.starts_with(prefix))
      write_atomically(folder / file.path.substr(prefix.size()), file.content);
  }
}

}  // namespace assay::flaky
