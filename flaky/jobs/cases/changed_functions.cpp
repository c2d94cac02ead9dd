#include "flaky/jobs/cases/changed_functions.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <set>

#include "support/hash.h"
#include "support/io/filter.h"
#include "support/io/temporary_folder.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t largest_source = mebibyte;  // Anything larger was generated.
constexpr std::size_t files_at_once = 100;
constexpr std::chrono::seconds ctags_patience(120);

constexpr std::array<std::string_view, 11> function_kinds{
    "function",  "func",       "method",     "singletonMethod", "constructor", "generator",
    "procedure", "subroutine", "subprogram", "getter",          "setter"};

struct SourceTag {
  std::string name;  // With its scope.
  std::string signature;
  std::size_t line = 0;
  std::size_t end = 0;  // 0 if the language's parser does not say.
  bool is_function = false;
};

struct Definition {
  std::string signature;
  std::uint64_t body = 0;
  bool operator==(const Definition&) const = default;
};

// By name. Overloads share one.
using Definitions = std::map<std::string, std::vector<Definition>>;

// Not atomically, and so without waiting for the disk.
void write_source(const Path& path, const std::string& content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) throw file_error(path, "write", errno);
}

// All that the parser learns of a file's name, which anyone who can push may have chosen.
std::string plain_extension(const std::string& path) {
  const std::string extension = Path(path).extension().string();
  const bool plain = extension.size() <= 12 &&
                     ascii_lower(extension).find_first_not_of(
                         "abcdefghijklmnopqrstuvwxyz0123456789+", 1) == std::string::npos;
  return plain ? extension : "";
}

std::string without_space(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, is_space);
  return kept;
}

// What has no name gets one with a serial number, which differs between two versions.
std::string without_serials(std::string name) {
  for (const std::string_view mark :
       {"__anon", "nonymousFunction", "nonymousClass", "nonymousObject", "anonFunc"}) {
    for (std::size_t at = name.find(mark); at != name.npos; at = name.find(mark, at)) {
      at += mark.size();
      name.erase(at, name.find_first_not_of("0123456789abcdef", at) - at);
    }
  }
  return name;
}

// By file.
std::map<std::string, std::vector<SourceTag>> tags_in(std::string_view listing) {
  std::map<std::string, std::vector<SourceTag>> tags;
  for (const std::string_view line : split(listing, '\n')) {
    const Json tag = object_in(line);
    if (text_in(tag, "_type") != "tag") continue;
    const std::string kind = text_in(tag, "kind");
    // A "member" is a method in Python and a field in C.
    const bool is_function = std::ranges::count(function_kinds, kind) > 0 ||
                             (kind == "member" && !text_in(tag, "signature").empty());
    tags[text_in(tag, "path")].push_back(
        {without_serials(text_in(tag, "scope") + " " + text_in(tag, "name")),
         without_serials(without_space(text_in(tag, "typeref") + text_in(tag, "signature"))),
         static_cast<std::size_t>(count_in(tag, "line")),
         static_cast<std::size_t>(count_in(tag, "end")), is_function});
  }
  return tags;
}

Definitions definitions_in(std::string_view source, const std::vector<SourceTag>& tags) {
  const std::vector<std::string_view> lines = split(source, '\n');
  std::set<std::size_t> starts{lines.size() + 1};
  for (const SourceTag& tag : tags) starts.insert(tag.line);
  Definitions definitions;
  for (const SourceTag& tag : tags) {
    if (!tag.is_function || tag.line == 0 || tag.line > lines.size()) continue;
    const std::size_t end = tag.end != 0 ? tag.end : *starts.upper_bound(tag.line) - 1;
    std::string body;
    for (std::size_t at = tag.line - 1; at < std::min(end, lines.size()); ++at) body += lines[at];
    definitions[tag.name].push_back({tag.signature, stable_hash(without_space(body))});
  }
  return definitions;
}

// Takes out the pairs that are `alike`, and counts them.
template <typename Alike>
std::size_t pair_off(std::vector<Definition>& before, std::vector<Definition>& after, Alike alike) {
  std::size_t pairs = 0;
  for (auto old = before.begin(); old != before.end();) {
    const auto now = std::ranges::find_if(after, [&](const auto& one) { return alike(*old, one); });
    if (now == after.end()) {
      ++old;
      continue;
    }
    after.erase(now);
    old = before.erase(old);
    ++pairs;
  }
  return pairs;
}

void add_differences(Definitions before, Definitions after, ChangedFunctions& total) {
  for (auto& [name, old] : before) {
    std::vector<Definition>& now = after[name];
    pair_off(old, now, std::equal_to{});
    total.changed += pair_off(old, now, [](const Definition& a, const Definition& b) {
      return a.signature == b.signature;
    });
    const std::size_t resigned = pair_off(old, now, [](const auto&, const auto&) { return true; });
    total.changed += resigned;
    total.signatures += resigned;
    total.removed += old.size();
  }
  for (const auto& [name, now] : after) total.added += now.size();
}

bool add_batch(const std::string& ctags, const GitClone& clone, std::span<const ChangedFile> files,
               ChangedFunctions& total) {
  std::vector<std::string> ids;
  for (const ChangedFile& file : files) {
    for (const std::string& id : {file.old_blob, file.new_blob}) {
      if (!id.empty()) ids.push_back(id);
    }
  }
  std::map<std::string, std::string> sources = clone.blobs(ids, largest_source);
  sources[""];
  const TemporaryFolder folder;
  std::string names;
  for (const ChangedFile& file : files) {
    for (const std::string& id : {file.old_blob, file.new_blob}) {
      if (id.empty() || !sources.contains(id)) continue;
      write_source(folder.path() / (id + plain_extension(file.path)), sources[id]);
      names += id + plain_extension(file.path) + "\n";
    }
  }
  if (names.empty()) return true;
  const auto listing =
      filter_through({.arguments = {ctags, "--options=NONE", "--output-format=json", "--sort=no",
                                    "--fields=NFKnesSt", "-f", "-", "-L", "-"},
                      .folder = folder.path(),
                      .show_errors = false},
                     names, ctags_patience);
  if (!listing) return false;
  auto tags = tags_in(*listing);
  for (const ChangedFile& file : files) {
    if (!sources.contains(file.old_blob) || !sources.contains(file.new_blob)) continue;
    const auto in = [&](const std::string& id) {
      return definitions_in(sources[id], tags[id + plain_extension(file.path)]);
    };
    add_differences(in(file.old_blob), in(file.new_blob), total);
  }
  return true;
}

}  // namespace

std::optional<std::string> find_ctags() {
  for (const char* name : {"ctags-universal", "ctags", "uctags"}) {
    const std::string version = output_of({name, "--version"}).value_or("");
    if (version.starts_with("Universal Ctags") && version.find("+json") != version.npos) {
      return name;
    }
  }
  return std::nullopt;
}

std::optional<ChangedFunctions> changed_functions(const std::string& ctags, const GitClone& clone,
                                                  std::span<const ChangedFile> files) {
  std::vector<ChangedFile> sources;
  std::ranges::copy_if(files, std::back_inserter(sources), [](const ChangedFile& file) {
    return !file.binary && file.old_blob != file.new_blob && !plain_extension(file.path).empty();
  });
  ChangedFunctions total;
  for (std::size_t at = 0; at < sources.size(); at += files_at_once) {
    const auto batch = std::span(sources).subspan(at, std::min(files_at_once, sources.size() - at));
    if (!add_batch(ctags, clone, batch, total)) return std::nullopt;
  }
  return total;
}

}  // namespace assay::flaky
