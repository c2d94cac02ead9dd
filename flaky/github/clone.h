#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay::flaky {

struct ChangedFile {
  std::string path;      // Any bytes but NUL; after a rename, the new one.
  std::string old_blob;  // Empty if there was no regular file before.
  std::string new_blob;  // Empty if there is none afterwards.
  char status = 'M';     // As git has it: A, D, M, R or T.
  bool binary = false;
  std::size_t added = 0;
  std::size_t deleted = 0;
};

// What lies behind a commit. Nothing committed later can change it.
struct Ancestry {
  double first_commit_time = 0;
  std::size_t commits_by_author = 0;  // Not counting the commit itself.
};

// Some commits of a local repository, which is only read. Safe to use from several threads.
class GitClone {
 public:
  // Refuses a folder that is no repository. Commits that it lacks are passed over.
  GitClone(const Path& folder, std::span<const std::string> shas);

  bool has(const std::string& sha) const { return find(sha) != nullptr; }
  bool is_merge(const std::string& sha) const;

  // Against its first parent, or against nothing for a root. Absent if the clone lacks either.
  std::optional<std::vector<ChangedFile>> changes(const std::string& sha) const;

  // Absent if a shallow clone cuts it short.
  std::optional<Ancestry> ancestry(const std::string& sha) const;

  // By their ids, the contents of those blobs that are there and no larger than `most_bytes`.
  std::map<std::string, std::string> blobs(std::span<const std::string> ids,
                                           std::size_t most_bytes) const;

 private:
  struct Node {
    std::string sha;
    std::string author;
    double time = 0;
    std::vector<std::size_t> parents;
    bool cut = false;  // It has parents that the clone lacks.
  };

  std::optional<std::string> git(const std::vector<std::string>& arguments,
                                 const std::string& input = "") const;
  void read_history(std::span<const std::string> shas);
  const Node* find(const std::string& sha) const;

  Path git_folder_;
  std::vector<Node> nodes_;
  std::map<std::string, std::size_t> index_;
};

}  // namespace assay::flaky
