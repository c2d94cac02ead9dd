#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flaky/quarantine/listing.h"

namespace assay::flaky {

// The content of files. Nothing stands for one that does not exist.
using FileContents = std::map<Path, std::optional<std::string>>;

// The project's tests, as its runners list them, and the one way to edit their files.
class TestWorkspace {
 public:
  // `check_file` throws an Error for a file that must be left alone. Unless `writes`, no edit is
  // made, though each is checked as far as it can be without.
  TestWorkspace(const Path& root, RunnerCommands commands, bool writes,
                std::function<void(const Path&)> check_file);

  const Path& root() const { return root_; }
  bool holds(const Path& file) const;

  // Good until the next edit. A runner that fails is asked once, and throws Unavailable.
  const TestListing& listing(TestRunner runner);

  // Each lists the tests again, and undoes its edit with an Error unless only the tag changed.
  void tag(TestRunner runner, const ListedTest& test, const std::string& key);
  void untag(TestRunner runner, const ListedTest& test, const std::string& key);

  // Takes the marker out of pytest's config, if it was put there by `tag` and no test has it.
  void unregister_marker();

  // For a file of assay's own, so that it is among the `changed_files`.
  void save(const Path& file, const std::string& text);

  std::vector<Path> changed_files() const;
  void undo_all();

 private:
  void edit(TestRunner runner, const FileContents& contents, const std::string& id, bool tagged);
  void check(const Path& file) const;

  Path root_;
  RunnerCommands commands_;
  bool writes_;
  std::function<void(const Path&)> check_file_;
  std::map<TestRunner, TestListing> listings_;
  std::map<TestRunner, Error> faults_;
  FileContents originals_;
};

std::optional<std::string> content_if_any(const Path& file);

}  // namespace assay::flaky
