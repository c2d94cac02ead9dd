#include "harness/suite/path_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <set>
#include <span>
#include <utility>

namespace assay {
namespace {

struct PathWord {
  std::string separator;  // Before it.
  std::string text;
};

struct PathWords {
  std::vector<PathWord> words;
  std::string seed;

  bool has(const std::string& word) const {
    return std::ranges::count(words, word, &PathWord::text) > 0;
  }
};

Path without_ending(const Path& path) {
  return (path.extension() == ".gz" ? path.parent_path() / path.stem() : path)
      .lexically_normal()
      .replace_extension();
}

// Takes off the folders that all lie in, and a name that all files have.
void keep_what_differs(std::vector<std::vector<std::string>>& paths) {
  const auto all_share = [&](const auto& part_of) {
    return std::ranges::all_of(paths, [&](const std::vector<std::string>& parts) {
      return parts.size() > 1 && part_of(parts) == part_of(paths.front());
    });
  };
  while (!paths.empty() && all_share([](const auto& parts) { return parts.front(); })) {
    for (std::vector<std::string>& parts : paths) parts.erase(parts.begin());
  }
  while (!paths.empty() && all_share([](const auto& parts) { return parts.back(); })) {
    for (std::vector<std::string>& parts : paths) parts.pop_back();
  }
}

PathWords words_of_path(const std::vector<std::string>& parts) {
  static const RE2 seed(R"((?i)(?:^|[-_./ ]+)(?:seed|draw)[-_= ]?(\d+)($|[-_./ ]))");
  static const RE2 word(R"(([-_./ ]*)([^-_./ ]+))");
  std::string text;
  for (const std::string& part : parts) text += "/" + part;
  PathWords found;
  if (RE2::PartialMatch(text, seed, &found.seed)) RE2::Replace(&text, seed, "\\2");
  re2::StringPiece rest(text);
  for (PathWord next; RE2::Consume(&rest, word, &next.separator, &next.text);)
    found.words.push_back(next);
  return found;
}

std::string joined_words(const PathWords& path, const auto& is_wanted) {
  std::string name;
  for (const PathWord& word : path.words) {
    if (is_wanted(word.text)) name += name.empty() ? word.text : word.separator + word.text;
  }
  return name;
}

}  // namespace

std::vector<PathNames> names_in_paths(const std::vector<std::vector<Path>>& by_corpus) {
  std::vector<std::vector<std::string>> paths;
  for (const std::vector<Path>& files : by_corpus) {
    for (const Path& file : files) {
      const Path bare = without_ending(file);
      paths.emplace_back(bare.begin(), bare.end());
    }
  }
  keep_what_differs(paths);
  std::vector<PathWords> all(paths.size());
  std::ranges::transform(paths, all.begin(), words_of_path);
  const auto all_have = [](std::span<const PathWords> files, const std::string& word) {
    return std::ranges::all_of(files, [&](const PathWords& file) { return file.has(word); });
  };
  std::vector<std::span<const PathWords>> corpora;
  std::set<std::string> of_methods;
  for (std::size_t start = 0; const std::vector<Path>& files : by_corpus) {
    corpora.push_back(
        std::span(all).subspan(std::exchange(start, start + files.size()), files.size()));
    for (const PathWords& file : corpora.back()) {
      for (const PathWord& word : file.words) {
        if (!all_have(corpora.back(), word.text) || all_have(all, word.text))
          of_methods.insert(word.text);
      }
    }
  }
  const auto is_of_method = [&](const std::string& word) { return of_methods.contains(word); };
  std::vector<PathNames> names;
  for (const std::span<const PathWords> files : corpora) {
    PathNames& named = names.emplace_back();
    if (!files.empty()) named.corpus = joined_words(files.front(), std::not_fn(is_of_method));
    for (const PathWords& file : files) {
      const std::string method = joined_words(file, is_of_method);
      named.files.push_back({method.empty() ? "predictions" : method, file.seed});
    }
  }
  return names;
}

}  // namespace assay
