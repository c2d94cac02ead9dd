#include "flaky/github/clone.h"

#include "support/io/filter.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::chrono::seconds git_patience(600);

// Anything else could be read by git as an option or a branch.
bool is_object_id(const std::string& text) {
  return text.size() >= 7 && text.size() <= 64 &&
         text.find_first_not_of("0123456789abcdef") == text.npos;
}

std::size_t count_of(std::string_view text) {
  return static_cast<std::size_t>(parse_number(text).value_or(0));
}

std::string regular_blob(std::string_view mode, std::string_view id) {
  return std::string(mode.starts_with("100") ? id : "");
}

// `diff-tree -z --raw --numstat` lists the files twice, in one order: ":MODE MODE ID ID STATUS",
// then "ADDED\tDELETED\tPATH". A rename is followed by two paths both times.
std::vector<ChangedFile> parse_changes(std::string_view listing) {
  const std::vector<std::string_view> fields = split(listing, '\0');
  std::vector<ChangedFile> files;
  std::size_t at = 0;
  for (; fields.at(at).starts_with(':'); ++at) {
    const std::vector<std::string_view> words = split(fields[at].substr(1), ' ');
    const char status = words.at(4).at(0);
    at += status == 'R' ? 2 : 1;
    files.push_back({.path = std::string(fields.at(at)),
                     .old_blob = regular_blob(words[0], words[2]),
                     .new_blob = regular_blob(words[1], words[3]),
                     .status = status});
  }
  for (ChangedFile& file : files) {
    const std::vector<std::string_view> counts = split(fields.at(at), '\t');
    file.binary = counts.at(0) == "-";
    file.added = count_of(counts[0]);
    file.deleted = count_of(counts.at(1));
    at += file.status == 'R' ? 3 : 1;
  }
  return files;
}

}  // namespace

GitClone::GitClone(const Path& folder, std::span<const std::string> shas) {
  const auto found = filter_through(
      {.arguments = {"git", "-C", folder.string(), "rev-parse", "--absolute-git-dir"}}, "",
      git_patience);
  if (!found || found->empty()) {
    throw Error(Place{folder.string()}, "git cannot read it as a repository",
                {"name the folder that `git clone` made"});
  }
  git_folder_ = found->substr(0, found->size() - 1);
  read_history(shas);
}

std::optional<std::string> GitClone::git(const std::vector<std::string>& arguments,
                                         const std::string& input) const {
  // From within its own folder, git heeds nothing that happens to be checked out.
  SubprocessOptions options{.arguments = {"git", "--git-dir=.", "--no-replace-objects"},
                            .environment = {"GIT_TERMINAL_PROMPT=0"},
                            .folder = git_folder_,
                            .show_errors = false};
  options.arguments.insert(options.arguments.end(), arguments.begin(), arguments.end());
  return filter_through(options, input, git_patience);
}

void GitClone::read_history(std::span<const std::string> shas) {
  std::string wanted;
  for (const std::string& sha : shas) {
    if (is_object_id(sha)) wanted += sha + "\n";
  }
  if (wanted.empty()) return;
  const auto listing = git({"rev-list", "--topo-order", "--reverse",
                            "--format=%H%x09%P%x09%ct%x09%ae", "--ignore-missing", "--stdin"},
                           wanted);
  if (!listing) {
    throw Error(Place{git_folder_.string()}, "git cannot list its history",
                {"`git fsck` says what is damaged"});
  }
  for (const std::string_view line : split(*listing, '\n')) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields.size() < 4) continue;
    Node node{std::string(fields[0]), ascii_lower(fields[3]), parse_number(fields[2]).value_or(0)};
    for (const std::string_view parent : split(fields[1], ' ')) {
      if (!parent.empty()) node.parents.push_back(index_.at(std::string(parent)));
    }
    if (node.parents.empty()) {
      // The edge of a shallow clone is listed as a root, but its object still names a parent.
      const std::string object = git({"cat-file", "commit", node.sha}).value_or("");
      node.cut = object.find("\nparent ") < object.find("\n\n");
    }
    index_[node.sha] = nodes_.size();
    nodes_.push_back(std::move(node));
  }
}

const GitClone::Node* GitClone::find(const std::string& sha) const {
  const auto entry = index_.lower_bound(sha);
  const bool found = is_object_id(sha) && entry != index_.end() && entry->first.starts_with(sha);
  return found ? &nodes_[entry->second] : nullptr;
}

bool GitClone::is_merge(const std::string& sha) const {
  const Node* node = find(sha);
  return node != nullptr && node->parents.size() > 1;
}

std::optional<std::vector<ChangedFile>> GitClone::changes(const std::string& sha) const {
  const Node* node = find(sha);
  if (node == nullptr || node->cut) return std::nullopt;
  const auto listing =
      git({"diff-tree", "-r", "-z", "-M", "-l1000", "--raw", "--numstat", "--no-abbrev",
           "--no-commit-id", "--no-ext-diff", "--no-textconv",
           node->parents.empty() ? "--root" : nodes_[node->parents.front()].sha, node->sha});
  if (!listing) return std::nullopt;
  return parse_changes(*listing);
}

std::optional<Ancestry> GitClone::ancestry(const std::string& sha) const {
  const Node* tip = find(sha);
  if (tip == nullptr) return std::nullopt;
  Ancestry ancestry{tip->time};
  // Parents come before their children, so one pass backwards reaches every ancestor.
  std::vector<bool> reached(tip - nodes_.data() + 1);
  reached.back() = true;
  for (std::size_t at = reached.size(); at-- > 0;) {
    if (!reached[at]) continue;
    const Node& node = nodes_[at];
    if (node.cut) return std::nullopt;
    for (const std::size_t parent : node.parents) reached[parent] = true;
    if (node.parents.empty()) {
      ancestry.first_commit_time = std::min(ancestry.first_commit_time, node.time);
    }
    if (&node != tip && node.author == tip->author) ++ancestry.commits_by_author;
  }
  return ancestry;
}

std::map<std::string, std::string> GitClone::blobs(std::span<const std::string> ids,
                                                   std::size_t most_bytes) const {
  const std::string sizes = git({"cat-file", "--batch-check"}, join(ids, "\n") + "\n").value_or("");
  std::string wanted;
  for (const std::string_view line : split(sizes, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() == 3 && count_of(words[2]) <= most_bytes) {
      wanted += std::string(words[0]) + "\n";
    }
  }
  const std::string batch = git({"cat-file", "--batch"}, wanted).value_or("");
  std::map<std::string, std::string> contents;
  for (std::string_view rest = batch; !rest.empty();) {
    const std::size_t header = rest.find('\n');
    const std::vector<std::string_view> words = split(rest.substr(0, header), ' ');
    const std::size_t size = count_of(words.at(2));
    contents.emplace(words[0], rest.substr(header + 1, size));
    rest = rest.substr(header + size + 2);
  }
  return contents;
}

}  // namespace assay::flaky
