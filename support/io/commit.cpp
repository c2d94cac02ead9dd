#include "support/io/commit.h"

#include "support/io/subprocess.h"
#include "support/text/text.h"

namespace assay {

std::optional<Commit> current_commit() {
  const auto sha = output_of({"git", "rev-parse", "--verify", "HEAD"});
  if (!sha) return std::nullopt;
  const auto changes =
      output_of({"git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"});
  return Commit{std::string(trim(*sha)), !changes || !changes->empty()};
}

}  // namespace assay
