#include "flaky/quarantine/listing.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include "flaky/data.h"
#include "flaky/quarantine/run_in_folder.h"
#include "support/io/temporary_folder.h"
#include "support/json/json.h"

namespace assay::flaky {
namespace {

namespace fs = std::filesystem;

void take_tags(const Json& tags, ListedTest& test) {
  for (const std::string tag : tags) {
    if (tag == "quarantined" || tag == "@quarantined") {
      test.quarantined = true;
    } else {
      test.tags.push_back(tag);
    }
  }
  std::ranges::sort(test.tags);
}

Error listing_error(TestRunner runner, std::vector<std::string> said) {
  const std::string name = runner_name(runner);
  said.push_back("check --root, and --" + name + "-command, which says how to start it");
  return Error(name + " could not list its tests", said);
}

Json listing_in(const Path& file, TestRunner runner, const ShellResult& result) {
  Json listing = fs::exists(file) ? object_in(read_bytes(file)) : Json();
  if (listing.is_null()) throw listing_error(runner, result.last_lines());
  return listing;
}

TestListing list_pytest(const Path& root, const RunnerCommands& commands) {
  const TemporaryFolder folder;
  const std::string scratch = fs::absolute(folder.path()).string();
  write_atomically(scratch + "/assay_listing.py",
                   find_embedded(flaky_data(), "quarantine/assay_listing.py").value());
  const auto python_path = environment("PYTHONPATH");
  // The project's own options may name a report, which a listing must not write over.
  const ShellResult result = run_in_folder(
      root, commands.pytest.empty() ? "pytest" : commands.pytest,
      {"--collect-only", "-q", "-p", "assay_listing", "--junitxml=" + scratch + "/unused.xml"},
      {"PYTHONPATH=" + scratch + (python_path ? ":" + *python_path : ""),
       "PYTHONDONTWRITEBYTECODE=1", "ASSAY_LISTING_FILE=" + scratch + "/listing.json",
       "PYTEST_ADDOPTS=" + environment("PYTEST_ADDOPTS").value_or("") +
           " -o 'cache_dir=" + scratch + "/cache'"},
      commands.timeout_seconds);
  const Json found = listing_in(scratch + "/listing.json", TestRunner::pytest, result);
  TestListing listing;
  for (const Json& item : member_of(found, "tests")) {
    ListedTest test{.id = text_in(item, "id"),
                    .reported = {text_in(item, "class"), {text_in(item, "name")}},
                    .obstacle = text_in(item, "obstacle"),
                    .line = static_cast<std::size_t>(count_in(item, "line")),
                    .pytest_module = text_in(item, "module")};
    if (test.obstacle.empty()) test.file = fs::weakly_canonical(root / text_in(item, "file"));
    take_tags(member_of(item, "tags"), test);
    listing.tests.push_back(std::move(test));
  }
  for (const Json& file : member_of(found, "errors")) listing.errors.push_back(file);
  if (listing.tests.empty() && result.status != 0 && result.status != 5) {  // 5: there are none.
    throw listing_error(TestRunner::pytest, result.last_lines());
  }
  const Json& markers = member_of(found, "markers");
  listing.knows_tag = std::find(markers.begin(), markers.end(), "quarantined") != markers.end();
  listing.config = fs::weakly_canonical(root / text_in(found, "config"));
  return listing;
}

// A test that several projects run is listed for each, and is one test here.
using TestsByPlace = std::map<std::tuple<std::string, Path, std::size_t, std::size_t>, ListedTest>;

void add_specs(const Json& suite, const Path& folder, const std::string& file,
               const std::string& titles, TestsByPlace& tests) {
  for (const Json& spec : member_of(suite, "specs")) {
    const std::string name = titles + text_in(spec, "title");
    ListedTest listed{.id = file + " › " + name,
                      .reported = {file, {name}},
                      .file = fs::weakly_canonical(folder / text_in(spec, "file")),
                      .line = static_cast<std::size_t>(count_in(spec, "line")),
                      .column = static_cast<std::size_t>(count_in(spec, "column"))};
    take_tags(member_of(spec, "tags"), listed);
    ListedTest& test =
        tests.try_emplace({listed.id, listed.file, listed.line, listed.column}, listed)
            .first->second;
    for (const Json& run : member_of(spec, "tests")) {
      test.reported.names.push_back("[" + text_in(run, "projectName") + "] " + name);
      test.traits += text_in(run, "expectedStatus") + dump_json(member_of(run, "timeout"));
      for (const Json& note : member_of(run, "annotations")) {
        test.traits += text_in(note, "type") + ":" + text_in(note, "description") + "\n";
      }
    }
  }
  for (const Json& inner : member_of(suite, "suites")) {
    const std::string title = text_in(inner, "title");
    add_specs(inner, folder, file, title.empty() ? titles : titles + title + " › ", tests);
  }
}

TestListing list_playwright(const Path& root, const RunnerCommands& commands) {
  const TemporaryFolder scratch;
  const std::string file = fs::absolute(scratch.path() / "listing.json").string();
  // To a file, since a config or a test file may print too.
  const ShellResult result = run_in_folder(
      root, commands.playwright.empty() ? "npx --no-install playwright test" : commands.playwright,
      {"--list", "--reporter=json"},
      {"PLAYWRIGHT_JSON_OUTPUT_NAME=" + file, "PLAYWRIGHT_JSON_OUTPUT_FILE=" + file,
       "FORCE_COLOR=0"},
      commands.timeout_seconds);
  const Json found = listing_in(file, TestRunner::playwright, result);
  for (const Json& error : member_of(found, "errors")) {
    const std::string message = squeeze_space(text_in(error, "message"));
    throw listing_error(TestRunner::playwright, {std::string(utf8_prefix(message, 400))});
  }
  const Path folder = root / text_in(member_of(found, "config"), "rootDir");
  TestsByPlace tests;
  for (const Json& suite : member_of(found, "suites")) {
    add_specs(suite, folder, text_in(suite, "title"), "", tests);
  }
  TestListing listing;
  for (auto& [place, test] : tests) listing.tests.push_back(std::move(test));
  return listing;
}

}  // namespace

bool ReportedAs::covers(const TestName& test) const {
  return test.class_name == class_name && std::ranges::any_of(names, [&](const std::string& name) {
           return squeeze_space(name) == squeeze_space(test.name);
         });
}

std::optional<TestRunner> likely_runner(const TestName& test, const Path& root,
                                        const RunnerCommands& commands) {
  bool is_script = false;
  bool has_playwright = !commands.playwright.empty();
  for (const std::string ending : {".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".jsx", ".tsx"}) {
    is_script = is_script || test.class_name.ends_with(ending);
    has_playwright = has_playwright || fs::exists(root / ("playwright.config" + ending));
  }
  if (is_script && has_playwright) return TestRunner::playwright;
  if (test.suite == "pytest" || !commands.pytest.empty() || fs::exists(root / "pytest.ini") ||
      fs::exists(root / "conftest.py")) {
    return TestRunner::pytest;
  }
  return std::nullopt;
}

TestListing list_tests(TestRunner runner, const Path& root, const RunnerCommands& commands) {
  TestListing listing =
      runner == TestRunner::pytest ? list_pytest(root, commands) : list_playwright(root, commands);
  std::ranges::stable_sort(listing.tests, {}, &ListedTest::id);
  std::ranges::sort(listing.errors);
  return listing;
}

bool only_tag_changed(const TestListing& before, const TestListing& after, const std::string& id,
                      bool quarantined) {
  const auto alike = [&](const ListedTest& old, const ListedTest& now) {
    return old.id == now.id && old.reported == now.reported && old.tags == now.tags &&
           old.traits == now.traits && old.file == now.file &&
           now.quarantined == (now.id == id ? quarantined : old.quarantined);
  };
  return before.errors == after.errors && std::ranges::equal(before.tests, after.tests, alike);
}

}  // namespace assay::flaky
