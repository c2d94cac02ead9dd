#include "support/io/file_digests.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>

#include "support/hash.h"
#include "support/limits.h"

namespace assay {
namespace {

// The time of the last change of status cannot be set back, as that of the last write can.
std::string stamp_of(const struct stat& status) {
  return fmt::format("{} {} {} {}.{} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::string read_digest(const Descriptor& opened, const Path& file) {
  Sha256 digest;
  std::string buffer(mebibyte, '\0');
  while (const ssize_t count = ::read(opened.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw file_error(file, "read", errno);
    if (count > 0) digest.add({buffer.data(), static_cast<std::size_t>(count)});
  }
  return digest.finish();
}

}  // namespace

std::string file_sha256(const Path& file) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened) throw file_error(file, "read", errno);
  return read_digest(opened, file);
}

std::string FileDigests::of(const Path& file) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) throw file_error(file, "read", errno);
  if (static_cast<std::size_t>(status.st_size) < mebibyte) return read_digest(opened, file);

  const std::string stamp = stamp_of(status);
  if (std::optional<std::string> known = store_.find(stamp)) return std::move(*known);
  std::string digest = read_digest(opened, file);
  store_.put(stamp, digest);
  return digest;
}

}  // namespace assay
