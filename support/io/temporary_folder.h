#pragma once

#include <cerrno>
#include <cstdlib>
#include <string>

#include "support/io/environment.h"
#include "support/io/files.h"

namespace assay {

// A folder that only this user can read, removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    const Path parent = environment("TMPDIR").value_or("/tmp");
    std::string name = (parent / "assay-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) throw file_error(parent, "make a folder in it", errno);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code left_behind;
    std::filesystem::remove_all(path_, left_behind);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace assay
