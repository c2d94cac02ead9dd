#include "support/io/leftovers.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <random>

namespace assay {

std::string unique_name(std::string_view prefix) {
  // Not the process id, which containers that share a folder have in common.
  std::random_device device;
  return fmt::format("{}{:08x}{:08x}", prefix, device(), device());
}

void remove_leftovers(const Path& folder, std::string_view prefix) {
  std::error_code ignored;
  std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, ignored);
  for (; entry != end(entry); entry.increment(ignored)) {
    if (!entry->path().filename().native().starts_with(prefix)) continue;
    const Descriptor left(
        ::open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    // Where the file system has no locks, this fails and nothing is removed.
    if (left && ::flock(left.get(), LOCK_SH | LOCK_NB) == 0) {
      std::filesystem::remove_all(entry->path(), ignored);
    }
  }
}

bool claim_unfinished(const Descriptor& made, const Path& path) {
  if (::flock(made.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  return ::access(path.c_str(), F_OK) == 0 || errno != ENOENT;
}

}  // namespace assay
