#pragma once

#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay::flaky {

// The git repository around a folder. Anything that git refuses is an Error with its words.
class WorkingCopy {
 public:
  // Refuses a folder that is in no repository, or in one with no commit.
  explicit WorkingCopy(Path folder);

  // Empty if HEAD is detached.
  std::string current_branch() const;
  void require_branch_name(const std::string& name) const;
  bool has_branch(const std::string& name) const;
  bool origin_has_branch(const std::string& name) const;

  // Whether it is inside the repository, and not ignored.
  bool can_track(const Path& file) const;
  bool has_changes(const Path& file) const;

  // Switches to a new branch with one commit, of these files alone. If that fails, HEAD, the
  // branches and the index are as they were.
  void commit_on_new_branch(const std::string& name, const std::vector<Path>& files,
                            const std::string& message) const;
  void push(const std::string& name) const;

 private:
  std::string git(const std::vector<std::string>& arguments) const;
  bool succeeds(const std::vector<std::string>& arguments) const;

  Path folder_;
};

}  // namespace assay::flaky
