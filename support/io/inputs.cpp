#include "support/io/inputs.h"

#include <sys/stat.h>

#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "support/text/text.h"

namespace assay {
namespace {

using FileId = std::pair<dev_t, ino_t>;

struct UsedFiles {
  std::mutex mutex;
  std::map<FileId, bool> was_written;
};

UsedFiles& used_files() {
  static UsedFiles files;
  return files;
}

std::optional<FileId> id_of(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

std::optional<FileId> id_of(const Path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? id_of(status) : std::nullopt;
}

void note_use(const std::optional<FileId>& id, bool written) {
  const std::scoped_lock lock(used_files().mutex);
  if (id) used_files().was_written.emplace(*id, written);
}

bool belongs_to_a_run(const Path& output) {
  std::error_code absent;
  const Path file = std::filesystem::weakly_canonical(output, absent);
  const Path name = file.filename();
  return (name == "run.json" || name == "metrics.json" || name == "gate.json" ||
          name == "predictions.jsonl" || name == "predictions.jsonl.gz") &&
         std::filesystem::exists(file.parent_path() / "run.json", absent);
}

// A corpus or predictions named by a slip. An earlier output of one kind begins as the new one
// does.
bool holds_other_data(const Path& output, std::string_view bytes) {
  constexpr std::size_t telling_bytes = 14;
  const std::set<std::string> endings{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz", ".toml"};
  if (!id_of(output) || !endings.contains(ascii_lower(output.extension().string()))) return false;
  std::string start(telling_bytes, '\0');
  start.resize(std::ifstream(output, std::ios::binary).read(start.data(), telling_bytes).gcount());
  return !bytes.starts_with(start);
}

}  // namespace

void note_input(const Descriptor& file) {
  struct stat status{};
  if (::fstat(file.get(), &status) == 0) note_use(id_of(status), false);
}

void forget_input(const Path& file) {
  const std::scoped_lock lock(used_files().mutex);
  if (const auto id = id_of(file)) used_files().was_written.erase(*id);
}

void forget_inputs() {
  const std::scoped_lock lock(used_files().mutex);
  used_files().was_written.clear();
}

void refuse_to_replace_input(const Path& output) {
  const auto refusal = [&](const std::string& why) {
    return Error(Place{output.string()}, why, {"name another file"});
  };
  if (belongs_to_a_run(output)) throw refusal("this is part of a run, which is never written over");
  const std::scoped_lock lock(used_files().mutex);
  const std::optional<FileId> id = id_of(output);
  const auto use = id ? used_files().was_written.find(*id) : used_files().was_written.end();
  if (use == used_files().was_written.end()) return;
  throw refusal(use->second ? "two flags name this file, and one would write over the other"
                            : "this is an input, which is never written over");
}

void write_output(const Path& output, std::string_view bytes) {
  refuse_to_replace_input(output);
  if (holds_other_data(output, bytes)) {
    throw Error(Place{output.string()},
                "this file holds data of another kind, and is never written over",
                {"name another file, or delete it first"});
  }
  write_atomically(output, bytes);
  // What is sent to /dev/stdout is added to its end.
  if (!output.string().starts_with("/dev/")) note_use(id_of(output), true);
}

}  // namespace assay
