#include "flaky/quarantine/state.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "support/io/byte_source.h"
#include "support/json/json.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay::flaky {
namespace {

constexpr int state_format = 1;

Error damaged(const Path& file, const std::string& fault) {
  return {
      Place{file.string()}, fault, {"mend it, restore it from git, or name another with --state"}};
}

QuarantineEntry entry_of(const Json& item, const Path& file, std::size_t number) {
  const auto require = [&](bool sound, const std::string& field) {
    if (!sound) throw damaged(file, fmt::format("test {} has no valid \"{}\"", number, field));
  };
  const std::string runner = text_in(item, "runner");
  const std::string status = text_in(item, "status");
  const std::optional<double> since = parse_timestamp(text_in(item, "since"));
  for (const char* field : {"test", "key", "file"}) require(!text_in(item, field).empty(), field);
  require(runner == "pytest" || runner == "playwright", "runner");
  require(status == "quarantined" || status == "released", "status");
  require(since.has_value(), "since");
  require(count_in(item, "needed") > 0, "needed");
  QuarantineEntry entry{.test = text_in(item, "test"),
                        .key = text_in(item, "key"),
                        .runner = runner == "pytest" ? TestRunner::pytest : TestRunner::playwright,
                        .reported = {.class_name = text_in(item, "class")},
                        .file = text_in(item, "file"),
                        .reason = text_in(item, "reason"),
                        .needed = static_cast<std::size_t>(count_in(item, "needed")),
                        .since = *since,
                        .released = status == "released"};
  require(entry.key.find_first_not_of("0123456789abcdef") == std::string::npos, "key");
  for (const Json& name : member_of(item, "names")) {
    require(name.is_string(), "names");
    entry.reported.names.push_back(name);
  }
  require(!entry.reported.names.empty(), "names");
  if (const Json& issue = member_of(item, "issue"); !issue.is_null()) {
    entry.issue = {text_in(issue, "repository"), count_in(issue, "number"), text_in(issue, "url"),
                   text_in(issue, "state") != "closed"};
    require(is_repository_name(entry.issue->repository) && entry.issue->number > 0, "issue");
  }
  return entry;
}

// A run without the test, such as one of the blocking lane, neither counts nor resets.
std::size_t clean_passes(const QuarantineEntry& entry, const TestHistory& history) {
  std::vector<std::uint32_t> tests;
  for (std::uint32_t test = 0; test < history.tests.size(); ++test) {
    if (entry.reported.covers(history.tests[test])) tests.push_back(test);
  }
  std::size_t passes = 0;
  for (const TestRun& run : history.runs) {
    if (run.time <= entry.since) continue;
    bool ran = false;
    bool clean = true;
    for (const std::uint32_t test : tests) {
      const auto result = std::ranges::lower_bound(run.results, test, {}, &TestResult::test);
      if (result == run.results.end() || result->test != test) continue;
      ran = true;
      clean = clean && result->status == TestStatus::passed;
    }
    if (ran) passes = clean ? passes + 1 : 0;
  }
  return passes;
}

}  // namespace

bool is_repository_name(const std::string& name) {
  const auto sound = [](std::string_view part) {
    return part.find_first_not_of('.') != std::string_view::npos &&
           std::ranges::all_of(part, [](unsigned char c) {
             return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
           });
  };
  const auto parts = split(name, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, sound);
}

QuarantineState read_quarantine(const Path& file) {
  if (!std::filesystem::exists(file)) return {};
  const Json stored = parse_json(read_text(file, Limits{}), Place{file.string(), 1});
  const std::int64_t format = count_in(stored, "quarantine_format");
  if (format > state_format) {
    throw Error(Place{file.string()}, fmt::format("its format, {}, is a newer assay's", format),
                {"upgrade assay"});
  }
  if (format != state_format || !member_of(stored, "tests").is_array()) {
    throw damaged(file, "this is not a state file of `assay tests quarantine`");
  }
  QuarantineState state;
  for (const Json& item : member_of(stored, "tests")) {
    state.push_back(entry_of(item, file, state.size() + 1));
  }
  return state;
}

std::string quarantine_text(const QuarantineState& state) {
  Json tests = Json::array();
  for (const QuarantineEntry& entry : state) {
    std::string since = iso_time(entry.since);
    since.insert(since.size() - 1, fmt::format(".{:03}", std::llround(entry.since * 1000) % 1000));
    Json item{{"test", entry.test},
              {"status", entry.released ? "released" : "quarantined"},
              {"since", since},
              {"needed", entry.needed},
              {"key", entry.key},
              {"runner", runner_name(entry.runner)},
              {"file", entry.file},
              {"class", entry.reported.class_name},
              {"names", entry.reported.names},
              {"reason", entry.reason}};
    if (const auto& issue = entry.issue) {
      item["issue"] = {{"repository", issue->repository},
                       {"number", issue->number},
                       {"url", issue->url},
                       {"state", issue->open ? "open" : "closed"}};
    }
    tests.push_back(std::move(item));
  }
  const std::string text = pretty_json({{"quarantine_format", state_format}, {"tests", tests}});
  return std::string(trim(text)) + "\n";
}

std::vector<QuarantineProgress> quarantine_progress(const QuarantineState& state,
                                                    const TestHistory& history,
                                                    TestHistoryOptions options) {
  const double newest = history.runs.empty() ? 0 : history.runs.back().time;
  double days = 0;
  for (const QuarantineEntry& entry : state) {
    if (!entry.released) days = std::max(days, (newest - entry.since) / seconds_a_day);
  }
  std::optional<TestHistory> longer;
  if (history.older_runs > 0 && days > options.days) {
    options.days = days + 1;
    longer = read_test_history(options);
  }
  std::vector<QuarantineProgress> progress;
  for (const QuarantineEntry& entry : state) {
    if (entry.released) continue;
    progress.push_back({entry.test, clean_passes(entry, longer ? *longer : history), entry.needed,
                        entry.issue ? entry.issue->url : ""});
  }
  return progress;
}

}  // namespace assay::flaky
