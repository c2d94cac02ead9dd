#include "corpus/formats/write_parts.h"

#include <fcntl.h>

#include <cerrno>
#include <list>

#include "corpus/formats/folder_layout.h"

namespace assay {
namespace {

// A network file system may tell only now that it is full.
void sync_draft(const AtomicFile& output, const Path& file) {
  const Descriptor draft(::open(output.draft().c_str(), O_RDONLY | O_CLOEXEC));
  if (draft && ::fsync(draft.get()) != 0) throw file_error(file, "write", errno);
}

}  // namespace

void write_corpus_parts(const std::map<Path, Cases>& parts, const std::vector<Path>& earlier,
                        const WriteOptions& options) {
  if (parts.empty()) return;
  std::list<AtomicFile> outputs;
  for (const auto& [file, cases] : parts) {
    AtomicFile& output = outputs.emplace_back(file);
    write_corpus_rows(cases, [&](std::string_view bytes) { output.write(bytes); }, options);
    sync_draft(output, file);
  }
  const Path mark = parts.begin()->first.parent_path() / unfinished_corpus_mark;
  write_atomically(mark, "");
  for (AtomicFile& output : outputs) output.commit();
  for (const Path& file : earlier) {
    if (!parts.contains(file)) std::filesystem::remove(file);
  }
  std::filesystem::remove(mark);
}

}  // namespace assay
