#include "flaky/tests/record_run.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <thread>

#include "flaky/junit/junit.h"
#include "flaky/junit/junit_origin.h"
#include "flaky/junit/platform.h"
#include "support/hash.h"
#include "support/io/commit.h"
#include "support/io/environment.h"
#include "support/io/leftovers.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

namespace fs = std::filesystem;

struct Arrival {
  FiledReport filed;
  ReportOrigin origin;
  bool dated = false;
  bool time_given = false;
};

std::string first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const auto value = environment(variable)) return *value;
  }
  return "";
}

// Git comes first: a job may have checked out another commit than the one that started it.
Commit commit_here() {
  if (const auto commit = current_commit()) return *commit;
  return {plain_commit(first_set({"GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT", "CIRCLE_SHA1",
                                  "BUILDKITE_COMMIT", "BUILD_SOURCEVERSION", "BITBUCKET_COMMIT",
                                  "TRAVIS_COMMIT", "DRONE_COMMIT_SHA", "BUILD_VCS_NUMBER",
                                  "APPVEYOR_REPO_COMMIT", "CODEBUILD_RESOLVED_SOURCE_VERSION"}))};
}

std::string runner_here() {
  // Outside Jenkins, NODE_NAME is anybody's.
  if (environment("JENKINS_URL")) return first_set({"NODE_NAME"});
  return first_set({"RUNNER_NAME", "CI_RUNNER_DESCRIPTION", "CI_RUNNER_ID", "BUILDKITE_AGENT_NAME",
                    "AGENT_NAME", "DRONE_RUNNER_HOSTNAME"});
}

std::string platform_here() {
  return platform_in(first_set({"RUNNER_OS", "AGENT_OS", "CI_RUNNER_EXECUTABLE_ARCH"}) + ' ' +
                     first_set({"RUNNER_ARCH", "AGENT_OSARCHITECTURE"}));
}

bool lies_within(const Path& path, const Path& folder) {
  const Path way = path.lexically_relative(folder);
  return !way.empty() && *way.begin() != "..";
}

std::vector<Arrival> read_arrivals(const RunRecording& options) {
  const Path history = fs::weakly_canonical(fs::absolute(options.history));
  std::vector<Arrival> arrivals;
  for (const JunitFile& file : find_junit_files(options.paths)) {
    ReportOrigin origin = origin_of(file, options.limits);
    if (!file.named && !origin.digest.empty() && lies_within(file.real, history)) continue;
    try {
      const JunitReport report = read_junit(file.path, options.limits);
      origin.digest = sha256(read_bytes(file.path));
      if (!options.runner.empty()) origin.runner = options.runner;
      if (!options.platform.empty()) origin.platform = options.platform;
      origin.platform = platform_of(origin, report, file.path);
      arrivals.push_back({.filed = {.report = file.path,
                                    .testcases = report.passed + report.failed + report.skipped,
                                    .failed = report.failed},
                          .origin = std::move(origin),
                          .dated = report.dated});
    } catch (const NotJunit& other) {
      if (file.named) throw;
      options.notify(std::string(other.what()) + "; passed over");
    }
  }
  if (arrivals.empty()) throw no_junit_reports(options.paths);
  return arrivals;
}

void complete_origins(std::vector<Arrival>& arrivals, const RunRecording& options) {
  const Commit here = commit_here();
  double ended = 0;
  std::optional<double> stamped;
  for (const Arrival& arrival : arrivals) {
    ended = std::max(ended, arrival.origin.file_time);
    stamped = std::max(stamped, arrival.origin.own_time);
  }
  for (Arrival& arrival : arrivals) {
    ReportOrigin& origin = arrival.origin;
    if (!options.commit.empty()) origin.commit = plain_commit(options.commit);
    if (!options.seed.empty()) origin.seed = options.seed;
    if (options.dirty) origin.dirty = options.dirty;
    if (options.time) origin.time = options.time;
    arrival.time_given = origin.time.has_value();
    if (origin.commit.empty()) origin.commit = here.sha;
    if (here.sha.starts_with(origin.commit) && origin.commit.size() >= 4) {
      origin.commit = here.sha;
      origin.dirty = origin.dirty.value_or(here.dirty);
    }
    if (origin.runner.empty()) origin.runner = runner_here();
    if (origin.platform.empty()) origin.platform = platform_here();
    origin.time = origin.time.value_or(stamped.value_or(ended));
    arrival.filed.commit = origin.commit;
    arrival.filed.dirty = origin.dirty.value_or(false);
    if (origin.commit.empty()) {
      options.notify("no commit is known, so this run cannot show a regression; give --commit");
    }
  }
}

// Two runs can write the same bytes, unless the report has a timestamp.
bool is_same_report(const Arrival& arrival, const ReportOrigin& known) {
  const ReportOrigin& origin = arrival.origin;
  const bool same_commit =
      origin.commit.empty() == known.commit.empty() &&
      (origin.commit.starts_with(known.commit) || known.commit.starts_with(origin.commit));
  const auto is_then = [&](double a, double b) { return std::abs(a - b) < 0.001; };
  if (!same_commit || (!known.platform.empty() && origin.platform != known.platform)) return false;
  if (arrival.time_given)
    return is_then(origin.when(), known.when()) && origin.runner == known.runner;
  return arrival.dated || is_then(origin.file_time, known.file_time) ||
         is_then(origin.when(), known.when());
}

using KnownReports = std::multimap<std::string, std::pair<ReportOrigin, Path>>;

// By digest, those in the folders of the arrivals' commits.
KnownReports known_reports(const std::vector<Arrival>& arrivals, const RunRecording& options) {
  KnownReports known;
  for (const auto& folder : fs::directory_iterator(options.history)) {
    const std::string name = folder.path().filename().string();
    const auto of_its_commit = [&](const Arrival& arrival) {
      return name.starts_with(run_folder_name(arrival.origin).substr(0, 4));
    };
    if (!folder.is_directory() || std::ranges::none_of(arrivals, of_its_commit)) continue;
    for (const auto& file : fs::directory_iterator(folder)) {
      if (file.path().extension() == ".json" || !file.is_regular_file()) continue;
      const ReportOrigin origin =
          origin_of({file.path(), fs::absolute(file.path())}, options.limits);
      known.insert({origin.digest, {origin, file.path()}});
    }
  }
  return known;
}

Descriptor wait_for_lock(const Path& history) {
  for (int tries = 0; tries < 1200; ++tries) {
    if (auto lock = try_lock(history)) return std::move(*lock);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  throw Error({history.string()}, "another process has been writing to it for a minute",
              {"try again when it has finished"});
}

template <typename IsTaken>
std::string free_name(const std::string& wanted, IsTaken is_taken) {
  std::string name = wanted;
  for (int copy = 2; is_taken(name); ++copy) name = fmt::format("{}_{}", wanted, copy);
  return name;
}

// The folder appears whole, or not at all.
void file_together(const std::string& name, const std::vector<Arrival*>& arrivals,
                   const RunRecording& options) {
  const Path& history = options.history;
  const Path folder = history / free_name(name, [&](const std::string& each) {
                        return fs::exists(history / each);
                      });
  const Path draft = history / unique_name(unfinished_run_prefix);
  make_folders(draft);
  for (Arrival* const arrival : arrivals) {
    const Path& report = arrival->filed.report;
    const std::optional<std::string> masked = redacted_junit(report, options.limits);
    const std::string bytes = masked ? *masked : read_bytes(report);
    const std::string stem = free_name(
        sidecar_path(report).stem().stem().string(),
        [&](const std::string& each) { return fs::exists(draft / (each + ".meta.json")); });
    const std::string file = stem + (bytes.starts_with("\x1F\x8B") ? ".xml.gz" : ".xml");
    write_atomically(draft / file, bytes);
    fs::last_write_time(draft / file, fs::last_write_time(report));
    write_atomically(sidecar_path(draft / file), sidecar_text(arrival->origin));
    arrival->filed.stored = folder / file;
  }
  fs::rename(draft, folder);
}

}  // namespace

RecordedRun record_run(const RunRecording& options) {
  std::vector<Arrival> arrivals = read_arrivals(options);
  complete_origins(arrivals, options);
  make_folders(options.history);
  const Descriptor lock = wait_for_lock(options.history);
  remove_leftovers(options.history, unfinished_run_prefix);
  KnownReports known = known_reports(arrivals, options);
  std::map<std::string, std::vector<Arrival*>> by_folder;
  for (Arrival& arrival : arrivals) {
    const auto [first, last] = known.equal_range(arrival.origin.digest);
    const auto same = std::find_if(first, last, [&](const auto& entry) {
      return is_same_report(arrival, entry.second.first);
    });
    if (same == last) {
      by_folder[run_folder_name(arrival.origin)].push_back(&arrival);
      known.insert({arrival.origin.digest, {arrival.origin, arrival.filed.report}});
    } else {
      arrival.filed.is_new = false;
      arrival.filed.stored = same->second.second;
    }
  }
  for (const auto& [name, together] : by_folder) file_together(name, together, options);
  RecordedRun run;
  for (Arrival& arrival : arrivals) run.reports.push_back(std::move(arrival.filed));
  return run;
}

void render(const RecordedRun& run, Page& page) {
  for (const FiledReport& filed : run.reports) {
    page.verbatim(filed.is_new ? fmt::format("Recorded {} ({}, {} failed{})", filed.stored.string(),
                                             counted(filed.testcases, "test"), filed.failed,
                                             filed.dirty ? ", uncommitted changes" : "")
                               : fmt::format("{} is already recorded, as {}", filed.report.string(),
                                             filed.stored.string()));
  }
}

void to_json(Json& json, const RecordedRun& run) {
  Json& reports = json["reports"] = Json::array();
  for (const FiledReport& filed : run.reports) {
    reports.push_back({{"report", filed.report.string()},
                       {"path", filed.stored.string()},
                       {"new", filed.is_new},
                       {"commit", filed.commit.empty() ? Json() : Json(filed.commit)},
                       {"dirty", filed.dirty},
                       {"testcases", filed.testcases},
                       {"failed", filed.failed}});
  }
}

}  // namespace assay::flaky
