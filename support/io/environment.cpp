#include "support/io/environment.h"

#include <cstdlib>

namespace assay {

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Path cache_folder() {
  if (const auto folder = environment("ASSAY_CACHE_DIR")) return *folder;
  if (const auto folder = environment("XDG_CACHE_HOME")) return Path(*folder) / "assay";
  if (const auto home = environment("HOME")) return Path(*home) / ".cache" / "assay";
  return ".assay-cache";
}

}  // namespace assay
