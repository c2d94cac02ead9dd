#include "corpus/formats/folder_parts.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "corpus/formats/columns.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct ShardSet {
  std::vector<Path> files;
  std::size_t count = 0;  // As their names state it, if they do.
};

std::vector<std::string> words_of_name(const Path& file) {
  std::string name = ascii_lower(file.filename().string());
  std::ranges::replace_if(name, [](char c) { return c == '_' || c == '-'; }, '.');
  const std::vector<std::string_view> words = split(name, '.');
  return {words.begin(), words.end()};
}

std::optional<Split> split_of_folder(const Path& file) {
  return split_named(file.parent_path().filename().string());
}

// Takes those of `words` out of `name`, and says whether there were any.
bool take_words(std::vector<std::string>& name, std::string_view words) {
  return std::erase_if(name, [&](const auto& word) {
           return std::ranges::count(split(words, ' '), word) > 0;
         }) > 0;
}

}  // namespace

std::vector<FolderEntry> find_shards(std::span<const Path> files, const Path& root) {
  static const RE2 numbered(
      R"((.*)-\d{5}-of-(\d{5})(?:-[0-9a-f]+)?\.(?:parquet|arrow|jsonl?|[ct]sv)(?:\.gz)?)");
  static const RE2 unnumbered(R"(((?:part|data)?)[-_]?\d+\.parquet)");
  std::map<Split, std::map<Path, ShardSet>> sets;
  for (const Path& file : files) {
    std::string stem;
    std::size_t count = 0;
    const std::string name = file.filename().string();
    if (!RE2::FullMatch(name, numbered, &stem, &count) && !RE2::FullMatch(name, unnumbered, &stem))
      continue;
    const std::optional<Split> named = split_named(words_of_name(stem).back());
    ShardSet& set = sets[named.value_or(split_of_folder(file).value_or(Split::none))]
                        [file.parent_path() / stem];
    set.files.push_back(file);
    set.count = std::max(set.count, count);
  }
  if (sets.size() > 1) sets.erase(Split::none);
  std::vector<FolderEntry> entries;
  for (const auto& [part, named] : sets) {
    const auto& [name, set] = *named.begin();
    if (named.size() > 1) {
      throw Error(
          Place{root.string()},
          fmt::format("cannot tell which shards to read: {} or {}", set.files.front().string(),
                      named.rbegin()->second.files.front().string()),
          {"move the others away"});
    }
    if (set.count > 0 && set.files.size() != set.count) {
      throw Error(Place{(root / name).string()},
                  fmt::format("there should be {}, but there are {}", counted(set.count, "shard"),
                              set.files.size()),
                  {"copy or download the folder again"});
    }
    for (const Path& file : set.files) entries.push_back({file, part});
  }
  return entries;
}

std::vector<FolderEntry> find_parallel_files(std::span<const Path> files) {
  std::vector<FolderEntry> entries;
  for (const Path& labels : files) {
    std::vector<std::string> rest = words_of_name(labels);
    if (!take_words(rest, "label labels y")) continue;
    take_words(rest, "txt gz");
    for (const Path& texts : files) {
      std::vector<std::string> own = words_of_name(texts);
      const bool is_named = take_words(own, "text texts x sentences data input inputs src in txt");
      take_words(own, "seq gz");
      if (!is_named || own != rest || texts.parent_path() != labels.parent_path()) continue;
      Split part = split_of_folder(labels).value_or(Split::none);
      for (const std::string& word : rest) part = split_named(word).value_or(part);
      entries.push_back({.path = texts, .split = part, .labels = labels});
      break;
    }
  }
  return entries;
}

}  // namespace assay
