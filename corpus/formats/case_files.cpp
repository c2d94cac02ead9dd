#include "corpus/formats/case_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay {

namespace fs = std::filesystem;

CaseFiles::CaseFiles(const Path& folder, const Limits& limits) : limits_(limits) {
  std::error_code fault;
  folder_ = fs::canonical(folder.empty() ? "." : folder, fault);
  if (fault) throw file_error(folder, "read", fault.value());
}

Path CaseFiles::find(std::string_view name, const Place& place) const {
  std::error_code fault;
  std::string spelled(name);
  if (!fs::exists(folder_ / spelled, fault)) std::ranges::replace(spelled, '\\', '/');
  Path path = fs::weakly_canonical(folder_ / spelled, fault);
  const std::string what = fmt::format("the file \"{}\"", utf8_prefix(name, 200));
  if (!fault && std::ranges::mismatch(folder_, path).in1 != folder_.end()) {
    throw Error(place, what + " is outside the corpus's folder",
                {"copy it into " + folder_.string()});
  }
  // Resolving stops at a missing folder, so only a path that is there in full has no links left.
  if (fault || name.find('\0') != name.npos || !fs::is_regular_file(folder_ / spelled, fault)) {
    throw Error(place, what + " is not there, or is no plain file",
                {"paths start from " + folder_.string()});
  }
  const std::uintmax_t size = fs::file_size(path, fault);
  if (!fault && size > limits_.case_bytes && path.extension() != ".zip") {
    throw case_too_large(place, what, limits_);
  }
  return path;
}

bool CaseFiles::names_file(std::string_view value) const {
  if (value.empty() || value.find('\n') != value.npos) return false;
  const Path path(value);
  std::error_code fault;
  if (fs::is_regular_file(folder_ / path, fault)) return true;
  const bool log_suffix = path.extension() == ".log" || path.extension() == ".txt";
  const bool spaced = value.find(' ') != value.npos;
  if (!spaced) return log_suffix || path.has_parent_path();
  return log_suffix && path.has_parent_path() && value.find(' ') > value.find('/');
}

}  // namespace assay
