#include "tests/kit/scratch.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "support/text/text.h"

namespace assay {

Scratch::Scratch() {
  std::string pattern = (std::filesystem::temp_directory_path() / "assay-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw file_error(pattern, "make the folder", errno);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path Scratch::write(const Path& name, std::string_view content) const {
  Path path = path_ / name;
  make_folders(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string Scratch::read(const Path& name) const { return read_bytes(path_ / name); }

Path source_path(const Path& name) { return Path(ASSAY_SOURCE_DIR) / name; }

std::optional<Path> shared_data(const Path& name) {
  Path path = source_path("../shared/data") / name;
  if (!std::filesystem::exists(path)) return std::nullopt;
  return path;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + ("\n" + join(error.hints(), "\n"));
  }
  return "no error";
}

}  // namespace assay
