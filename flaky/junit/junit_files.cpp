#include "flaky/junit/junit_files.h"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <span>
#include <tuple>

#include "support/text/text.h"

namespace assay::flaky {
namespace {

namespace fs = std::filesystem;

bool is_xml(const Path& path) {
  const std::string name = ascii_lower(path.filename().string());
  return !name.starts_with("._") && (name.ends_with(".xml") || name.ends_with(".xml.gz"));
}

bool is_glob(std::string_view text) { return text.find_first_of("*?[{") != text.npos; }

bool is_folder(const Path& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

bool is_there(const Path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  std::error_code fault;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, fault), end;
       !fault && entry != end; entry.increment(fault)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(unfinished_run_prefix)) entries.push_back(folder / name);
  }
  if (fault) throw file_error(folder, "list", fault.value());
  return entries;
}

// Links to folders are not followed, since they can lead in a circle.
bool is_searched(const Path& path) {
  return is_folder(path) && !fs::is_symlink(path) && path.filename() != ".git" &&
         path.filename() != "node_modules";
}

void search(const Path& folder, std::vector<Path>& found) {
  for (const Path& entry : entries_of(folder)) {
    if (is_searched(entry)) {
      search(entry, found);
    } else if (is_xml(entry) && fs::is_regular_file(entry)) {
      found.push_back(entry);
    }
  }
}

void expand(const Path& start, std::span<const Path> parts, std::vector<Path>& found) {
  const bool folder = start.empty() || is_folder(start);
  if (parts.empty() || parts.front().empty()) {
    if (folder) search(start, found);
    if (!folder && is_there(start)) found.push_back(start);
    return;
  }
  if (!folder) return;
  const std::string part = parts.front().string();
  if (!is_glob(part) || is_there(start / part)) {
    expand(start / part, parts.subspan(1), found);
    return;
  }
  if (part == "**") expand(start, parts.subspan(1), found);
  // With an ending of its own, such as *.junit, a glob says which files are reports.
  const bool any_ending = is_glob(parts.front().extension().string()) || part.ends_with('*');
  for (const Path& entry : entries_of(start)) {
    if (part == "**") {
      if (parts.size() > 1 && is_searched(entry)) expand(entry, parts, found);
    } else if (::fnmatch(part.c_str(), entry.filename().c_str(), 0) == 0 &&
               (!any_ending || is_xml(entry) || is_folder(entry))) {
      expand(entry, parts.subspan(1), found);
    }
  }
}

void expand_glob(const std::string& glob, std::vector<Path>& found) {
  const std::size_t close = glob.find('}');
  const std::size_t open = glob.rfind('{', close);
  if (close == glob.npos || open == glob.npos) {
    const Path whole(glob);
    expand("", std::vector<Path>(whole.begin(), whole.end()), found);
    return;
  }
  for (const auto choice : split(std::string_view(glob).substr(open + 1, close - open - 1), ',')) {
    expand_glob(glob.substr(0, open).append(choice).append(glob, close + 1), found);
  }
}

}  // namespace

std::string natural_order_key(std::string_view text) {
  constexpr std::size_t width = 20;
  std::string key;
  while (!text.empty()) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits > 0 && digits < width) key.append(width - digits, '0');
    key += text.substr(0, digits + 1);
    text.remove_prefix(std::min(digits + 1, text.size()));
  }
  return key;
}

Error no_junit_reports(const std::vector<std::string>& paths) {
  return Error("no JUnit reports in " + join_some(paths),
               {"give XML files, folders that hold them, or globs such as 'reports/**/*.xml'"});
}

std::vector<JunitFile> find_junit_files(const std::vector<std::string>& paths) {
  std::map<Path, JunitFile> by_target;
  for (const std::string& path : paths) {
    std::vector<Path> found;
    const bool named = is_there(path) && !is_folder(path);
    if (named) {
      if (!fs::is_regular_file(path)) {
        throw Error({path}, "not a regular file", {"save the report to a file first"});
      }
      found.emplace_back(path);
    } else if (is_folder(path)) {
      search(path, found);
    } else if (is_glob(path)) {
      expand_glob(path, found);
    } else {
      throw file_error(path, "read", ENOENT);
    }
    for (const Path& each : found) {
      // A shell's * takes in the sidecars too.
      if (each.string().ends_with(".meta.json")) continue;
      JunitFile file{each, fs::canonical(fs::absolute(each).parent_path()) / each.filename(),
                     named};
      const Path target = fs::canonical(each);
      JunitFile& kept = by_target.try_emplace(target, file).first->second;
      const auto rank = [&](const JunitFile& f) {
        return std::tuple(f.real != target, f.path.native().size(), f.path);
      };
      file.named = kept.named = kept.named || named;
      if (rank(file) < rank(kept)) kept = std::move(file);
    }
  }
  if (by_target.empty()) throw no_junit_reports(paths);
  std::vector<JunitFile> files;
  files.reserve(by_target.size());
  for (auto& [target, file] : by_target) files.push_back(std::move(file));
  return files;
}

}  // namespace assay::flaky
