#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/io/files.h"

namespace assay {

// A folder of a test's own, removed with it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }

  // Returns the file's whole path.
  Path write(const Path& name, std::string_view content) const;
  std::string read(const Path& name) const;

 private:
  Path path_;
};

// A path in the repository.
Path source_path(const Path& name);

// A path below ../shared/data, if it is there.
std::optional<Path> shared_data(const Path& name);

// The message and hints of the Error that `action` throws, a line each, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace assay
