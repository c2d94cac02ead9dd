#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/io/files.h"
#include "support/json/json.h"

namespace assay {

// The files of a model, which may only be fetched when they are first asked for.
struct ModelFiles {
  std::string name;  // As the user knows the model.
  Path folder;
  std::function<bool(const std::string& file)> has;

  // A missing file is an Error.
  Path path(const std::string& file) const;

  // Null if there is no such file.
  Json json(const std::string& file) const;

  // For a sound model that assay cannot run itself.
  Error unsupported(const std::string& reason) const;
};

// Hints for a model that assay cannot run itself.
std::vector<std::string> ways_to_run_any_model();

// For settings that may be absent or null.
bool flag_in(const Json& object, const char* key, bool otherwise);

}  // namespace assay
