#include "cli/config/starter.h"

#include <algorithm>
#include <map>

#include "cli/config/data.h"

namespace assay::cli {
namespace {

// Some of the files, just as they would be written, are what a kill or a full disk left.
void refuse_files_in_the_way(const std::map<Path, std::string_view>& files) {
  const auto is_there = [](const auto& file) { return std::filesystem::exists(file.first); };
  const bool all_there = std::ranges::all_of(files, is_there);
  for (const auto& [path, content] : files) {
    if (!std::filesystem::exists(path)) continue;
    if (!all_there && std::filesystem::is_regular_file(path) && read_bytes(path) == content)
      continue;
    throw Error(Place{path.string()}, "it is already there, so nothing was written",
                {"name another folder (assay init FOLDER), or replace it with --force"});
  }
}

}  // namespace

std::vector<Path> write_starter_files(const Path& folder, bool overwrite) {
  std::map<Path, std::string_view> files;
  for (const EmbeddedFile& file : cli_data()) {
    if (!file.path.starts_with("init/")) continue;
    const Path path = (folder / Path(file.path).filename()).lexically_normal();
    files[path] = file.content;
  }
  if (!overwrite) refuse_files_in_the_way(files);
  std::vector<Path> written;
  for (const auto& [path, content] : files) {
    write_atomically(path, content);
    written.push_back(path);
  }
  return written;
}

}  // namespace assay::cli
