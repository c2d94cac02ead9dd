#include "support/io/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "support/hash.h"
#include "support/io/inputs.h"
#include "support/io/leftovers.h"

namespace assay {
namespace {

Descriptor open_file(const Path& path, int flags, std::string_view action) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw file_error(path, action, errno);
  return file;
}

void write_all(const Descriptor& file, std::string_view bytes, const Path& path) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno == EPIPE) return;  // Its reader has seen enough, as `head` does.
    if (written < 0 && errno != EINTR) throw file_error(path, "write", errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

off_t end_of_last_line(const Descriptor& file, const Path& path) {
  std::array<char, 4096> block{};
  for (off_t end = ::lseek(file.get(), 0, SEEK_END); end > 0;) {
    const off_t start = std::max<off_t>(0, end - static_cast<off_t>(block.size()));
    if (::pread(file.get(), block.data(), end - start, start) != end - start) {
      throw file_error(path, "read", errno);
    }
    const std::size_t found = std::string_view(block.data(), end - start).rfind('\n');
    if (found != std::string_view::npos) return start + static_cast<off_t>(found) + 1;
    end = start;
  }
  return 0;
}

// As /dev/stdout does. The shell has opened what is behind it, perhaps to add to its end.
bool names_a_descriptor(const Path& path) {
  std::error_code absent;
  return std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", absent);
}

// A link is written through and never replaced, even if it leads to nothing yet.
Path behind_links(Path path) {
  constexpr int most_links = 40;
  std::error_code absent;
  for (int links = 0; std::filesystem::is_symlink(path, absent) && !names_a_descriptor(path);) {
    if (++links > most_links) throw file_error(path, "write", ELOOP);
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

}  // namespace

Error file_error(const Path& path, std::string_view action, int error_number) {
  std::vector<std::string> hints;
  if (error_number == ENOENT) hints = {"check the path"};
  if (error_number == ENOSPC || error_number == EDQUOT) hints = {"free some space, then try again"};
  if (error_number == EACCES || error_number == EROFS) {
    hints = {"check the permissions, or choose another place"};
  }
  const std::string reason = std::generic_category().message(error_number);
  return {Place{path.string()}, fmt::format("cannot {}: {}", action, reason), hints};
}

std::string read_bytes(const Path& path) {
  const Descriptor file = open_file(path, O_RDONLY, "read");
  note_input(file);
  std::string bytes;
  std::error_code unknown_size;
  if (const auto size = std::filesystem::file_size(path, unknown_size); !unknown_size) {
    bytes.reserve(size);
  }
  std::array<char, 65536> block{};
  while (const ssize_t got = ::read(file.get(), block.data(), block.size())) {
    if (got < 0 && errno != EINTR) throw file_error(path, "read", errno);
    if (got > 0) bytes.append(block.data(), got);
  }
  return bytes;
}

void make_folders(const Path& path) {
  if (path.empty()) return;
  std::error_code fault;
  std::filesystem::create_directories(path, fault);
  if (fault) throw file_error(path, "make the folder", fault.value());
}

AtomicFile::AtomicFile(const Path& path) : path_(path) {
  std::error_code absent;
  const auto status = std::filesystem::status(path, absent);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    file_ = open_file(path, O_WRONLY, "write");
    return;
  }
  path_ = behind_links(path);
  if (names_a_descriptor(path_)) {
    file_ = open_file(path, O_WRONLY | O_APPEND, "write");
    return;
  }
  make_folders(path_.parent_path());
  // Only this file's drafts are removed: a lock may not reach the writers on other machines.
  const std::string prefix = fmt::format(".draft-{:016x}-", stable_hash(path_.filename().native()));
  remove_leftovers(path_.parent_path(), prefix);
  while (!file_ || !claim_unfinished(file_, draft_)) {
    draft_ = path_.parent_path() / unique_name(prefix);
    file_ = Descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file_) throw file_error(path_, "write", errno);
  }
  if (std::filesystem::exists(status)) {
    std::filesystem::permissions(draft_, status.permissions(), absent);
  }
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) { write_all(file_, bytes, path_); }

void AtomicFile::commit() {
  if (draft_.empty()) return;
  if (::fsync(file_.get()) != 0 || ::rename(draft_.c_str(), path_.c_str()) != 0) {
    throw file_error(path_, "write", errno);
  }
  ::flock(file_.get(), LOCK_UN);
  draft_.clear();
}

void remove_drafts(const Path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(".draft-")) ::unlink(entry.path().c_str());
  }
}

void write_atomically(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

LineAppender::LineAppender(const Path& path)
    : path_(path), file_(open_file(path, O_RDWR | O_CREAT | O_APPEND, "write")) {
  if (::ftruncate(file_.get(), end_of_last_line(file_, path)) != 0) {
    throw file_error(path, "write", errno);
  }
}

void LineAppender::append(std::string_view lines) { write_all(file_, lines, path_); }

void LineAppender::sync() {
  if (::fsync(file_.get()) != 0) throw file_error(path_, "write", errno);
}

std::optional<Descriptor> try_lock(const Path& path) {
  Descriptor file = open_file(path, O_RDONLY, "lock");
  // Some network file systems have no locks; only a lock that is held means "taken".
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return file;
}

}  // namespace assay
