#include "flaky/github/actions.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "support/io/byte_source.h"
#include "support/io/temporary_folder.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay::flaky {
namespace {

// A filtered listing ends here, whatever its total.
constexpr std::int64_t listing_cap = 1000;

// Runs are not spread evenly, so a part of a range aims well below the cap.
constexpr std::int64_t runs_a_part = 700;

double time_in(const Json& reply, const char* key) {
  return parse_timestamp(text_in(reply, key)).value_or(0);
}

int attempt_in(const Json& reply) {
  return static_cast<int>(std::min<std::int64_t>(count_in(reply, "run_attempt"), 1000));
}

const Json& list_in(const Json& page, const char* key, const std::string& path) {
  const Json& list = member_of(page, key);
  if (list.is_array()) return list;
  throw GitHubError(fmt::format("{}: the reply has no list \"{}\"", path, key),
                    {"check that GITHUB_API_URL is the address of GitHub's API"}, 0);
}

bool is_name(std::string_view part) {
  return !part.empty() && part != "." && part != ".." &&
         std::ranges::all_of(part, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
         });
}

}  // namespace

WorkflowRun workflow_run_from(const Json& reply) {
  WorkflowRun run{.id = count_in(reply, "id"),
                  .workflow_id = count_in(reply, "workflow_id"),
                  .workflow = text_in(reply, "name"),
                  .sha = text_in(reply, "head_sha"),
                  .branch = text_in(reply, "head_branch"),
                  .event = text_in(reply, "event"),
                  .author = text_in(member_of(member_of(reply, "head_commit"), "author"), "name"),
                  .conclusion = text_in(reply, "conclusion"),
                  .url = text_in(reply, "html_url"),
                  .attempt = std::max(1, attempt_in(reply)),
                  .created = time_in(reply, "created_at"),
                  .updated = time_in(reply, "updated_at")};
  if (run.workflow.empty()) run.workflow = text_in(reply, "path");
  if (run.author.empty()) run.author = text_in(member_of(reply, "actor"), "login");
  const std::string status = text_in(reply, "status");
  if (!status.empty() && status != "completed" && run.conclusion != "action_required") {
    run.conclusion.clear();
  }
  return run;
}

WorkflowJob workflow_job_from(const Json& reply) {
  WorkflowJob job{.id = count_in(reply, "id"),
                  .run_id = count_in(reply, "run_id"),
                  .attempt = attempt_in(reply),
                  .name = text_in(reply, "name"),
                  .workflow = text_in(reply, "workflow_name"),
                  .conclusion = text_in(reply, "conclusion"),
                  .url = text_in(reply, "html_url"),
                  .started = time_in(reply, "started_at"),
                  .completed = time_in(reply, "completed_at")};
  const bool was_stopped = job.conclusion == "timed_out" || job.conclusion == "cancelled";
  for (const Json& step : member_of(reply, "steps")) {
    const std::string conclusion = text_in(step, "conclusion");
    if (is_failure(conclusion) || (was_stopped && conclusion == "cancelled")) {
      job.failed_step = text_in(step, "name");
      break;
    }
  }
  return job;
}

std::string repository_name(std::string_view given) {
  std::string_view name = trim(given);
  if (const std::size_t scheme = name.find("://"); scheme != std::string_view::npos) {
    name.remove_prefix(std::min(name.find('/', scheme + 3), name.size() - 1) + 1);
  } else if (name.starts_with("git@")) {
    name.remove_prefix(name.find(':') + 1);
  }
  if (name.ends_with('/')) name.remove_suffix(1);
  if (name.ends_with(".git")) name.remove_suffix(4);
  const std::vector<std::string_view> parts = split(name, '/');
  if (parts.size() != 2 || !std::ranges::all_of(parts, is_name)) {
    throw Error(fmt::format("\"{}\" does not name a repository", name),
                {"write it as OWNER/NAME, such as curl/curl"});
  }
  return std::string(name);
}

ActionsApi::ActionsApi(GitHubClient& client, std::string_view repository)
    : client_(client), repository_(repository_name(repository)) {}

std::string ActionsApi::path(std::string_view rest) const {
  return fmt::format("/repos/{}/actions{}", repository_, rest);
}

bool ActionsApi::list_runs(std::int64_t since, std::int64_t until,
                           const std::function<void(const WorkflowRun&)>& take) {
  std::int64_t total = 0;
  const auto must_split = [&] { return total >= listing_cap && since < until; };
  const std::string range =
      iso_time(static_cast<double>(since)) + ".." + iso_time(static_cast<double>(until));
  try {
    client_.get_pages(path("/runs?per_page=100&created=" + range), [&](const Json& page) {
      total = std::max(total, count_in(page, "total_count"));
      for (const Json& run : list_in(page, "workflow_runs", path("/runs"))) {
        take(workflow_run_from(run));
      }
      return !must_split();
    });
  } catch (const GitHubError& error) {
    if (error.status() != 404) throw;
    throw GitHubError(fmt::format("GitHub knows no repository {} (HTTP 404)", repository_),
                      {"check the name; a private one needs a GITHUB_TOKEN that may read it"}, 404);
  }
  if (!must_split()) return total <= listing_cap;
  const std::int64_t seconds = until - since + 1;
  const std::int64_t parts = std::min({total / runs_a_part + 1, seconds, listing_cap});
  bool whole = true;
  for (std::int64_t part = parts; part > 0; --part) {
    whole &=
        list_runs(since + seconds * (part - 1) / parts, since + seconds * part / parts - 1, take);
  }
  return whole;
}

WorkflowRun ActionsApi::run(std::int64_t run_id) {
  return workflow_run_from(client_.get(path(fmt::format("/runs/{}", run_id))));
}

WorkflowRun ActionsApi::attempt(std::int64_t run_id, int number) {
  return workflow_run_from(client_.get(path(fmt::format("/runs/{}/attempts/{}", run_id, number))));
}

std::vector<WorkflowJob> ActionsApi::jobs_at(const std::string& rest) {
  std::vector<WorkflowJob> jobs;
  client_.get_pages(path(rest), [&](const Json& page) {
    for (const Json& job : list_in(page, "jobs", path(rest)))
      jobs.push_back(workflow_job_from(job));
    return true;
  });
  return jobs;
}

std::vector<WorkflowJob> ActionsApi::all_jobs(std::int64_t run_id) {
  return jobs_at(fmt::format("/runs/{}/jobs?filter=all&per_page=100", run_id));
}

std::vector<WorkflowJob> ActionsApi::attempt_jobs(std::int64_t run_id, int number) {
  auto jobs = jobs_at(fmt::format("/runs/{}/attempts/{}/jobs?per_page=100", run_id, number));
  for (WorkflowJob& job : jobs) job.attempt = number;
  return jobs;
}

std::vector<WorkflowJob> ActionsApi::failed_jobs(std::int64_t run_id) {
  auto jobs = jobs_at(fmt::format("/runs/{}/jobs?filter=latest&per_page=100", run_id));
  std::erase_if(jobs, [](const WorkflowJob& job) { return !is_failure(job.conclusion); });
  return jobs;
}

std::vector<std::string> ActionsApi::annotations(std::int64_t job_id) {
  std::vector<std::string> messages;
  client_.get_pages(
      fmt::format("/repos/{}/check-runs/{}/annotations?per_page=100", repository_, job_id),
      [&](const Json& page) {
        for (const Json& annotation : page) messages.push_back(text_in(annotation, "message"));
        return true;
      });
  return messages;
}

std::optional<std::string> ActionsApi::job_log(std::int64_t job_id, const Limits& limits) {
  const TemporaryFolder folder;
  const Path file = folder.path() / "log";
  try {
    client_.download(path(fmt::format("/jobs/{}/logs", job_id)), file, limits.case_bytes,
                     "--max-case-size");
  } catch (const GitHubError& error) {
    if (error.status() == 404 || error.status() == 410) return std::nullopt;
    throw;
  }
  return read_text(file, limits, TextKind::log);
}

}  // namespace assay::flaky
