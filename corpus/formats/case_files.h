#pragma once

#include <string_view>

#include "support/io/files.h"
#include "support/limits.h"

namespace assay {

// Finds the files that hold cases' texts. None may lie outside the corpus's folder: a corpus from
// elsewhere could otherwise send any file of the user's to a model.
class CaseFiles {
 public:
  CaseFiles(const Path& folder, const Limits& limits);

  // The file called `name`, with links resolved. `place` is where it was named.
  Path find(std::string_view name, const Place& place) const;

  // Whether a value that may be a text or a path is a path.
  bool names_file(std::string_view value) const;

 private:
  Path folder_;
  Limits limits_;
};

}  // namespace assay
