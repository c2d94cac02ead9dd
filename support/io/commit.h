#pragma once

#include <optional>
#include <string>

namespace assay {

struct Commit {
  std::string sha;
  bool dirty = false;  // Whether a tracked file differs from it.
};

// What is checked out in the current folder. Nothing outside a repository, or without git.
std::optional<Commit> current_commit();

}  // namespace assay
