#include "flaky/quarantine/workspace.h"

#include <algorithm>
#include <utility>

#include "flaky/quarantine/tags.h"

namespace assay::flaky {
namespace {

namespace fs = std::filesystem;

void put(const FileContents& contents) {
  for (const auto& [file, content] : contents) {
    if (content == content_if_any(file)) continue;
    if (!content) {
      fs::remove(file);
      continue;
    }
    write_atomically(file, *content);
  }
}

void put_back(const FileContents& before) {
  try {
    put(before);
  } catch (const Error& error) {
    throw Unavailable(
        Error(std::string("an edit could not be undone: ") + error.what(), error.hints()));
  }
}

}  // namespace

std::optional<std::string> content_if_any(const Path& file) {
  if (!fs::is_regular_file(file)) return std::nullopt;
  return read_bytes(file);
}

TestWorkspace::TestWorkspace(const Path& root, RunnerCommands commands, bool writes,
                             std::function<void(const Path&)> check_file)
    : root_(fs::canonical(root)),
      commands_(std::move(commands)),
      writes_(writes),
      check_file_(std::move(check_file)) {}

bool TestWorkspace::holds(const Path& file) const {
  const Path relative = fs::weakly_canonical(file).lexically_relative(root_);
  return !relative.empty() && *relative.begin() != "..";
}

void TestWorkspace::check(const Path& file) const {
  if (!holds(file)) throw Error(file.string() + " lies outside --root");
  for (const Path& part : file.lexically_relative(root_)) {
    if (part == "node_modules" || part == "site-packages") {
      throw Error("it is declared in an installed package");
    }
  }
  if (!originals_.contains(file)) check_file_(file);
}

const TestListing& TestWorkspace::listing(TestRunner runner) {
  if (!listings_.contains(runner) && !faults_.contains(runner)) {
    try {
      listings_.emplace(runner, list_tests(runner, root_, commands_));
    } catch (const Error& error) {
      faults_.emplace(runner, error);
    }
  }
  if (faults_.contains(runner)) throw Unavailable(faults_.at(runner));
  return listings_.at(runner);
}

void TestWorkspace::edit(TestRunner runner, const FileContents& contents, const std::string& id,
                         bool tagged) {
  if (!writes_) return;
  FileContents before;
  for (const auto& [file, content] : contents) before[file] = content_if_any(file);
  try {
    put(contents);
  } catch (const Error& error) {
    put_back(before);
    throw Unavailable(error);  // A fault of the machine, not of this test.
  }
  try {
    TestListing after = list_tests(runner, root_, commands_);
    if (!only_tag_changed(listing(runner), after, id, tagged)) {
      throw Error("listing the tests again did not show that tag as the only change");
    }
    if (tagged && !after.knows_tag) {
      throw Error("the marker `quarantined` could not be registered; add it to pytest's `markers`");
    }
    listings_[runner] = std::move(after);
  } catch (const Error& error) {
    put_back(before);
    throw Error(std::string("the edit was undone: ") + error.what());
  }
  originals_.merge(before);
}

void TestWorkspace::tag(TestRunner runner, const ListedTest& test, const std::string& key) {
  check(test.file);
  const auto add = runner == TestRunner::pytest ? with_pytest_marker : with_playwright_tag;
  FileContents contents{{test.file, add(read_bytes(test.file), test, key)}};
  if (!listing(runner).knows_tag) {
    const Path config = listing(runner).config;
    try {
      check(config);
    } catch (const Error& error) {
      throw Error(std::string("the marker `quarantined` is not among pytest's `markers`, and ") +
                  error.what());
    }
    contents[config] = with_marker_registered(content_if_any(config), config);
  }
  edit(runner, contents, test.id, true);
}

void TestWorkspace::untag(TestRunner runner, const ListedTest& test, const std::string& key) {
  check(test.file);
  const auto remove = runner == TestRunner::pytest ? without_pytest_marker : without_playwright_tag;
  edit(runner, {{test.file, remove(read_bytes(test.file), key)}}, test.id, false);
}

void TestWorkspace::unregister_marker() {
  const TestListing& listed = listing(TestRunner::pytest);
  if (!listed.errors.empty() || std::ranges::any_of(listed.tests, &ListedTest::quarantined)) return;
  const Path file = listed.config;
  const std::optional<std::string> config = content_if_any(file);
  if (!config || without_marker_registered(*config) == config) return;
  check(file);
  edit(TestRunner::pytest, {{file, without_marker_registered(*config)}}, "", false);
}

void TestWorkspace::save(const Path& file, const std::string& text) {
  if (!writes_) return;
  originals_.try_emplace(file, content_if_any(file));
  make_folders(file.parent_path());
  put({{file, text}});
}

std::vector<Path> TestWorkspace::changed_files() const {
  std::vector<Path> files;
  for (const auto& [file, content] : originals_) {
    if (content != content_if_any(file)) files.push_back(file);
  }
  return files;
}

void TestWorkspace::undo_all() { put(std::exchange(originals_, {})); }

}  // namespace assay::flaky
