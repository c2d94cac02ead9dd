#include "flaky/jobs/cases/change_features.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "flaky/jobs/cases/changed_functions.h"
#include "support/parallel.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay::flaky {
namespace {

bool among(std::string_view word, std::string_view words) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

// What kind of file a path names, by the habits of the common languages.
class FileName {
 public:
  explicit FileName(const std::string& path)
      : path_(ascii_lower(path)),
        stem_(Path(path).stem().string()),
        name_(Path(path_).filename().string()),
        extension_(Path(path_).extension().string()) {}

  bool is_test() const {
    const std::string stem = ascii_lower(stem_);
    const auto ends = [](const std::string& text, std::string_view endings) {
      return std::ranges::any_of(split(endings, ' '),
                                 [&](std::string_view end) { return text.ends_with(end); });
    };
    return under("test tests __tests__ spec specs testdata e2e androidtest integrationtest") ||
           stem.starts_with("test_") || among(stem, "test tests conftest") ||
           ends(stem, "_test _tests -test .test _unittest _spec .spec") ||
           ends(stem_, "Test Tests TestCase") || (extension_ == ".java" && ends(stem_, "IT"));
  }

  bool is_documentation() const {
    return !is_dependency() &&
           (under("doc docs documentation") || among(extension_, ".md .mdx .markdown .rst .adoc") ||
            (among(ascii_lower(stem_), "readme changelog changes license notice authors") &&
             (extension_.empty() || extension_ == ".txt")));
  }

  bool is_dependency() const {
    return among(name_,
                 "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts "
                 "libs.versions.toml ivy.xml build.sbt package.json package-lock.json "
                 "npm-shrinkwrap.json pnpm-lock.yaml bun.lockb pyproject.toml setup.py setup.cfg "
                 "pipfile environment.yml cargo.toml go.mod go.sum gemfile composer.json "
                 "packages.config packages.lock.json directory.packages.props vcpkg.json "
                 "conanfile.txt conanfile.py module.bazel mix.exs pubspec.yaml package.swift "
                 "package.resolved podfile .gitmodules") ||
           among(extension_, ".lock .lockfile .gemspec .csproj .fsproj .cabal") ||
           (among(extension_, ".txt .in") &&
            (name_.find("requirements") != name_.npos || under("requirements")));
  }

  bool is_dockerfile() const {
    return among(name_.substr(0, name_.find_first_of(".-")), "dockerfile containerfile") ||
           extension_ == ".dockerfile";
  }

  bool is_workflow() const {
    return path_.starts_with(".github/workflows/") || path_.starts_with(".github/actions/");
  }

 private:
  bool under(std::string_view folders) const {
    const std::vector<std::string_view> parts = split(path_, '/');
    return std::any_of(parts.begin(), parts.end() - 1,
                       [&](std::string_view part) { return among(part, folders); });
  }

  std::string path_;
  std::string stem_;  // In its own letter case.
  std::string name_;
  std::string extension_;
};

// In bits: 0 when one file holds every changed line, and 1 when two share them evenly.
double entropy_of(std::span<const ChangedFile> files, double churn) {
  double entropy = 0;
  for (const ChangedFile& file : files) {
    const double lines = file.added + file.deleted;
    if (lines > 0) entropy += lines / churn * std::log2(churn / lines);
  }
  return entropy;
}

Features features_of(std::span<const ChangedFile> files) {
  Features features;
  std::set<Path> folders;
  const auto add = [&](const char* name, const auto& amount) {
    double& total = features[name];
    for (const ChangedFile& file : files) total += amount(file);
  };
  const auto count = [&](const char* name, bool (FileName::*is_kind)() const) {
    add(name, [&](const ChangedFile& file) { return (FileName(file.path).*is_kind)(); });
  };
  add("lines_added", [](const ChangedFile& file) { return file.added; });
  add("lines_deleted", [](const ChangedFile& file) { return file.deleted; });
  add("churn", [](const ChangedFile& file) { return file.added + file.deleted; });
  add("test_churn", [](const ChangedFile& file) {
    return FileName(file.path).is_test() ? file.added + file.deleted : 0;
  });
  add("files_added", [](const ChangedFile& file) { return file.status == 'A'; });
  add("files_deleted", [](const ChangedFile& file) { return file.status == 'D'; });
  count("test_files", &FileName::is_test);
  count("documentation_files", &FileName::is_documentation);
  count("dependency_files", &FileName::is_dependency);
  count("dockerfiles", &FileName::is_dockerfile);
  count("workflow_files", &FileName::is_workflow);
  for (const ChangedFile& file : files) folders.insert(Path(file.path).parent_path());
  features["files"] = files.size();
  features["folders"] = folders.size();
  features["entropy"] = entropy_of(files, features["churn"]);
  return features;
}

struct CommitFacts {
  bool found = false;
  Features change;  // Empty if it is not known.
  std::optional<Ancestry> ancestry;
  bool parser_failed = false;
};

CommitFacts facts_of(const std::string& sha, const GitClone& clone,
                     const std::optional<std::string>& ctags) {
  CommitFacts facts{.found = true, .ancestry = clone.ancestry(sha)};
  const auto files = clone.changes(sha);
  if (!files) return facts;
  facts.change = features_of(*files);
  facts.change["is_merge"] = clone.is_merge(sha) ? 1 : 0;
  if (!ctags) return facts;
  if (const auto functions = changed_functions(*ctags, clone, *files)) {
    facts.change["functions_added"] = functions->added;
    facts.change["functions_removed"] = functions->removed;
    facts.change["functions_changed"] = functions->changed;
    facts.change["signatures_changed"] = functions->signatures;
  } else {
    facts.parser_failed = true;
  }
  return facts;
}

void report_gaps(const std::vector<CommitFacts>& facts, const Notify& notify) {
  const auto report = [&](const auto& has_gap, const std::string& gap) {
    const std::size_t count = std::ranges::count_if(facts, has_gap);
    if (count > 0) notify(with_commas(count) + " of " + counted(facts.size(), "commit") + gap);
  };
  report([](const CommitFacts& one) { return !one.found; },
         ": not in the clone, so their change features are missing values; for those of pull "
         "requests, run `git fetch origin '+refs/pull/*/head:refs/remotes/pull/*'`");
  report([](const CommitFacts& one) { return one.found && (!one.ancestry || one.change.empty()); },
         ": the clone lacks some of their history, so features that need it are missing values; "
         "if it is shallow, run `git fetch --unshallow`");
  report([](const CommitFacts& one) { return one.parser_failed; },
         ": Ctags failed, so their functions and signatures are missing values");
}

}  // namespace

std::size_t add_change_features(std::span<Case> cases, const std::vector<std::string>& clones,
                                const Notify& notify, const Progress& progress) {
  std::set<std::string> distinct;
  for (const Case& item : cases) distinct.insert(item.group);
  const std::vector<std::string> shas(distinct.begin(), distinct.end());
  std::vector<GitClone> opened;
  for (const std::string& folder : clones) opened.emplace_back(folder, shas);
  const std::optional<std::string> ctags = find_ctags();
  if (!ctags) {
    notify(
        "Universal Ctags is not installed, so functions and signatures changed are missing "
        "values; its package is universal-ctags");
  }

  std::vector<CommitFacts> facts(shas.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(shas.size(), 0, [&](std::size_t at) {
    const auto clone =
        std::ranges::find_if(opened, [&](const GitClone& one) { return one.has(shas[at]); });
    if (clone != opened.end()) facts[at] = facts_of(shas[at], *clone, ctags);
    progress("commits", ++done, shas.size());
  });
  report_gaps(facts, notify);

  std::size_t known = 0;
  for (Case& item : cases) {
    const CommitFacts& commit = facts[std::ranges::lower_bound(shas, item.group) - shas.begin()];
    item.features.insert(commit.change.begin(), commit.change.end());
    if (!commit.change.empty()) ++known;
    if (!commit.ancestry) continue;
    item.features["author_commits_ever"] = commit.ancestry->commits_by_author;
    item.features["project_age_days"] =
        std::max(0.0, *item.time - commit.ancestry->first_commit_time) / seconds_a_day;
  }
  return known;
}

}  // namespace assay::flaky
