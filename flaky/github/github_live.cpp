#include "flaky/github/github_live.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "corpus/logs/excerpt.h"
#include "flaky/github/github_zip.h"
#include "flaky/github/hung_jobs.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// It leads every key. Raise it when the fields of a run or a job change.
constexpr int cache_format = 1;

// A log can be missing for a while after its job has ended.
constexpr double log_upload_seconds = 600;

Path cache_file(const Path& folder, const std::string& api_url, const std::string& repository) {
  std::string name = ascii_lower(repository);
  const std::string digest = sha256(api_url + " " + name).substr(0, 12);
  std::ranges::replace(name, '/', '-');
  return folder / "github" / fmt::format("{}-{}.sqlite", name, digest);
}

bool recall(CacheStore* cache, const std::string& key, auto&... values) {
  const std::optional<std::string> bytes = cache != nullptr ? cache->find(key) : std::nullopt;
  if (!bytes) return false;
  ArchiveReader reader(*bytes);
  reader(values...);
  return reader.at_end() && !reader.ran_out();
}

void remember(CacheStore* cache, const std::string& key, const auto&... values) {
  if (cache == nullptr) return;
  ArchiveWriter writer;
  writer(values...);
  cache->put(key, writer.bytes);
}

// 404 or 410 if what `ask` asks for is not there, else 0.
int absence_in(const std::function<void()>& ask) {
  try {
    ask();
    return 0;
  } catch (const GitHubError& error) {
    if (error.status() != 404 && error.status() != 410) throw;
    return error.status();
  }
}

}  // namespace

LiveActions::LiveActions(GitHubClient& client, std::string_view repository,
                         const std::optional<Path>& cache, const Limits& limits,
                         const Notify& notify)
    : client_(client), api_(client, repository), limits_(limits) {
  if (!cache) return;
  cache_ =
      std::make_unique<CacheStore>(cache_file(*cache, client.api_url(), api_.repository()), notify);
}

void LiveActions::list_runs(ScanWindow window,
                            const std::function<void(const WorkflowRun&)>& take) {
  if (!api_.list_runs(static_cast<std::int64_t>(window.since),
                      static_cast<std::int64_t>(window.until), take)) {
    throw Error("more than 1,000 runs were created in one second, and GitHub lists no more");
  }
}

std::optional<RunHistory> LiveActions::history(const WorkflowRun& run, Asking asking) {
  // A rerun changes the key, and so is seen.
  const std::string key =
      fmt::format("{} run {} {} {}", cache_format, run.id, run.attempt, run.conclusion);
  RunHistory history;
  if (!recall(cache_.get(), key, history.jobs, history.attempts)) {
    if (asking == Asking::stopped) return std::nullopt;
    history = {};
    // A run may be deleted after it was listed.
    const bool found = absence_in([&] { history = fetch_history(run); }) == 0;
    if (found && !run.conclusion.empty())
      remember(cache_.get(), key, history.jobs, history.attempts);
  }
  mark_hung_jobs(history,
                 [&](const WorkflowJob& job) { return time_limit_annotation(job, asking); });
  return history;
}

std::optional<std::string> LiveActions::time_limit_annotation(const WorkflowJob& job,
                                                              Asking asking) {
  const std::string key = fmt::format("{} annotation {}", cache_format, job.id);
  if (std::string kept; recall(cache_.get(), key, kept)) return kept;
  if (asking == Asking::stopped || annotations_refused_) return std::nullopt;
  std::vector<std::string> messages;
  try {
    absence_in([&] { messages = api_.annotations(job.id); });
  } catch (const RateLimited&) {
    throw;
  } catch (const GitHubError& error) {
    if (error.status() != 403) throw;
    annotations_refused_ = true;
    return std::nullopt;
  }
  const auto found = std::ranges::find_if(messages, tells_of_time_limit);
  std::string annotation = found == messages.end() ? "" : *found;
  remember(cache_.get(), key, annotation);
  return annotation;
}

RunHistory LiveActions::fetch_history(const WorkflowRun& run) {
  RunHistory history{.jobs = api_.all_jobs(run.id)};
  std::vector<WorkflowJob>& jobs = history.jobs;
  // Older servers do not say which attempt a job is of.
  if (run.attempt > 1 && std::ranges::count(jobs, 0, &WorkflowJob::attempt) > 0) {
    jobs.clear();
    for (int number = 1; number <= run.attempt; ++number) {
      std::ranges::move(api_.attempt_jobs(run.id, number), std::back_inserter(jobs));
    }
  }
  for (WorkflowJob& job : jobs) {
    job.run_id = run.id;
    job.attempt = std::max(1, job.attempt);
  }
  // A rerun that began after the listing is left to the next scan.
  std::erase_if(jobs, [&](const WorkflowJob& job) { return job.attempt > run.attempt; });
  for (int number = 1; number < run.attempt; ++number) {
    const auto ran = [&](const WorkflowJob& job) {
      return job.attempt == number && was_started(job);
    };
    if (std::ranges::any_of(jobs, ran)) continue;
    absence_in([&] {
      history.attempts.push_back(api_.attempt(run.id, number));
      history.attempts.back().attempt = number;
    });
  }
  return history;
}

std::optional<LogExcerpt> LiveActions::log(const WorkflowJob& job, FetchedZips& zips,
                                           Asking asking) {
  const std::string key = fmt::format("{} log {}", cache_format, job.id);
  if (LogExcerpt kept; recall(cache_.get(), key, kept.expired, kept.text)) return kept;
  if (asking == Asking::stopped) return std::nullopt;
  const TemporaryFolder folder;
  const Path file = folder.path() / "log";
  const int absence = absence_in([&] {
    client_.download(api_.path(fmt::format("/jobs/{}/logs", job.id)), file, limits_.case_bytes,
                     "--max-case-size");
  });
  std::optional<std::string> text;
  if (absence == 0) text = excerpt_log_file(file, {.limits = limits_});
  if (absence == 404) text = excerpt_from_zip(job, zips);
  LogExcerpt log{.expired = !text, .text = text.value_or("")};
  const bool may_yet_come =
      !text && absence == 404 &&
      static_cast<double>(std::time(nullptr)) < job.completed + log_upload_seconds;
  if (!may_yet_come) remember(cache_.get(), key, log.expired, log.text);
  return log;
}

std::optional<std::string> LiveActions::excerpt_from_zip(const WorkflowJob& job,
                                                         FetchedZips& zips) {
  const std::string path =
      api_.path(fmt::format("/runs/{}/attempts/{}/logs", job.run_id, job.attempt));
  const std::pair attempt{job.run_id, job.attempt};
  if (!zips.contains(attempt)) {
    auto folder = std::make_unique<TemporaryFolder>();
    const int absence = absence_in([&] {
      client_.download(path, folder->path() / "zip", limits_.archive_bytes, "--max-archive-size");
    });
    zips[attempt] = absence == 0 ? std::move(folder) : nullptr;
  }
  if (!zips[attempt]) return std::nullopt;
  return excerpt_job_in_zip(zips[attempt]->path() / "zip", path, job.name, limits_);
}

}  // namespace assay::flaky
