#include "support/io/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>

#include "support/io/inputs.h"

namespace assay {

MappedFile::MappedFile(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw file_error(path, "read", errno);
  if (S_ISDIR(status.st_mode)) throw file_error(path, "read", EISDIR);
  note_input(file);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw file_error(path, "read", errno);
  bytes_ = {static_cast<const char*>(start), size};
}

void MappedFile::release_pages() const {
  if (!bytes_.empty()) ::madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace assay
