#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/io/descriptor.h"

namespace assay {

using Path = std::filesystem::path;

// "PATH: cannot ACTION: REASON" for an errno value, with the usual mend.
Error file_error(const Path& path, std::string_view action, int error_number);

// The bytes as they are. For text that a person saved, see read_text in support/io/byte_source.h.
std::string read_bytes(const Path& path);

void make_folders(const Path& path);

// A file that takes its place only at `commit`: a reader sees the old content or the new, never a
// part. A device or a pipe is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const Path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

  // Where the bytes lie until then.
  const Path& draft() const { return draft_; }

 private:
  Path path_;
  Path draft_;
  Descriptor file_;
};

// Removes what killed writers left in a folder, in which nobody may be writing now.
void remove_drafts(const Path& folder);

void write_atomically(const Path& path, std::string_view bytes);

// A file of lines that grows at its end. Opening it removes a last line that a crash cut short.
class LineAppender {
 public:
  explicit LineAppender(const Path& path);

  // `lines` ends in a line break. It has left the process when this returns.
  void append(std::string_view lines);
  void sync();

 private:
  Path path_;
  Descriptor file_;
};

// An exclusive lock on a file or folder, held until the descriptor closes or the process dies.
// Nothing if another holds it.
std::optional<Descriptor> try_lock(const Path& path);

}  // namespace assay
