#include "flaky/quarantine/branch.h"

#include <utility>

#include "flaky/quarantine/run_in_folder.h"

namespace assay::flaky {
namespace {

ShellResult run_git(const Path& folder, const std::vector<std::string>& arguments) {
  return run_in_folder(folder, "git", arguments, {"GIT_TERMINAL_PROMPT=0"}, 1800);
}

std::vector<std::string> with_files(std::vector<std::string> arguments,
                                    const std::vector<Path>& files) {
  arguments.emplace_back("--");
  for (const Path& file : files) arguments.push_back(":(literal)" + file.string());
  return arguments;
}

// A remote's address may hold a token.
std::string without_credentials(std::string line) {
  const std::size_t scheme = line.find("://");
  if (scheme == std::string::npos) return line;
  const std::size_t end = line.find_first_of("@/ ", scheme + 3);
  if (end != std::string::npos && line[end] == '@') line.erase(scheme + 3, end - scheme - 2);
  return line;
}

}  // namespace

WorkingCopy::WorkingCopy(Path folder) : folder_(std::move(folder)) {
  if (!succeeds({"rev-parse", "--verify", "HEAD"})) {
    throw Error(Place{folder_.string()}, "this is not in a git repository with a commit",
                {"--apply edits the files without git"});
  }
}

std::string WorkingCopy::git(const std::vector<std::string>& arguments) const {
  const ShellResult result = run_git(folder_, arguments);
  if (result.status == 0) return std::string(trim(result.output));
  std::vector<std::string> said = result.last_lines();
  for (std::string& line : said) line = without_credentials(line);
  throw Error("git " + arguments.front() + " failed", said);
}

bool WorkingCopy::succeeds(const std::vector<std::string>& arguments) const {
  return run_git(folder_, arguments).status == 0;
}

std::string WorkingCopy::current_branch() const { return git({"branch", "--show-current"}); }

void WorkingCopy::require_branch_name(const std::string& name) const {
  if (name.starts_with('-') || !succeeds({"check-ref-format", "refs/heads/" + name})) {
    throw Error("git allows no branch to be called \"" + name + "\"", {"give another --branch"});
  }
}

bool WorkingCopy::has_branch(const std::string& name) const {
  return succeeds({"show-ref", "--verify", "refs/heads/" + name});
}

bool WorkingCopy::origin_has_branch(const std::string& name) const {
  const std::string reference = "refs/heads/" + name;
  return git({"ls-remote", "origin", reference}).find(reference) != std::string::npos;
}

bool WorkingCopy::can_track(const Path& file) const {
  return run_git(folder_, {"check-ignore", "--", file.string()}).status == 1;
}

bool WorkingCopy::has_changes(const Path& file) const {
  return !git(with_files({"status", "--porcelain", "--untracked-files=all"}, {file})).empty();
}

void WorkingCopy::commit_on_new_branch(const std::string& name, const std::vector<Path>& files,
                                       const std::string& message) const {
  const std::string before = current_branch();
  git({"switch", "--no-track", "--create", name});
  try {
    git(with_files({"add"}, files));
    git(with_files({"commit", "--only", "--message", message}, files));
  } catch (const Error&) {
    succeeds(with_files({"reset", "--quiet"}, files));
    succeeds({"switch", before.empty() ? "--detach" : before});
    succeeds({"branch", "--delete", "--force", name});
    throw;
  }
}

void WorkingCopy::push(const std::string& name) const {
  git({"push", "origin", "refs/heads/" + name + ":refs/heads/" + name});
}

}  // namespace assay::flaky
