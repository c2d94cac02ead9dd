#include "tests/kit/github_server.h"

#include <boost/crc.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <regex.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>

#include "support/text/iso_time.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {
namespace {

// Real ids no longer fit 32 bits.
constexpr std::int64_t first_run_id = 9'000'000'001;
constexpr std::int64_t first_job_id = 25'000'000'001;
constexpr std::int64_t attempt_spacing = 1000;
constexpr std::int64_t rerun_window = std::int64_t{30} * 86'400;
constexpr std::string_view actions = "/repos/acme/widgets/actions/";
constexpr std::string_view check_runs = "/repos/acme/widgets/check-runs/";

ServerResponse refusal(int status, const std::string& message) {
  return {status, dump_json({{"message", message},
                             {"documentation_url", "https://docs.github.com/rest"},
                             {"status", std::to_string(status)}})};
}

std::string date(std::int64_t seconds) { return iso_time(static_cast<double>(seconds)); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
std::int64_t number(std::string_view text) {
  return static_cast<std::int64_t>(parse_number(text).value_or(0));
}

std::string asked(const ServerRequest& request, const std::string& key) {
  return request.query.contains(key) ? request.query.at(key) : "";
}

bool failed(const StagedJob& job) {
  return job.conclusion == "failure" || job.conclusion == "timed_out";
}

std::string conclusion_of(const StagedAttempt& attempt) {
  const auto any_is = [&](const char* conclusion) {
    return std::ranges::count(attempt.jobs, conclusion, &StagedJob::conclusion) > 0;
  };
  if (!attempt.conclusion.empty() || any_is("")) return attempt.conclusion;
  if (std::ranges::any_of(attempt.jobs, failed)) return "failure";
  return any_is("cancelled") ? "cancelled" : "success";
}

std::string stamped_log(const StagedJob& job) {
  std::string log = "\xEF\xBB\xBF";
  const std::string stamp = date(job.started).substr(0, 19) + ".0000000Z";
  for (const auto line : split(trim(job.log), '\n')) log += fmt::format("{} {}\n", stamp, line);
  return log;
}

Json job_json(const StagedJob& job, std::int64_t run_id, const StagedRun& run, int attempt) {
  const bool done = !job.conclusion.empty();
  return {{"id", job.id},
          {"run_id", run_id},
          {"run_attempt", attempt},
          {"workflow_name", run.workflow},
          {"head_sha", run.sha},
          {"html_url",
           fmt::format("https://github.com/acme/widgets/actions/runs/{}/job/{}", run_id, job.id)},
          {"status", done ? "completed" : "in_progress"},
          {"conclusion", or_null(job.conclusion)},
          {"started_at", date(job.started)},
          {"completed_at", or_null(done ? date(job.started + job.seconds) : "")},
          {"name", job.name},
          {"steps",
           {{{"name", "Set up job"}, {"number", 1}, {"conclusion", "success"}},
            {{"name", "Run tests"}, {"number", 2}, {"conclusion", or_null(job.conclusion)}}}}};
}

}  // namespace

GitHubServer::GitHubServer()
    : now_(std::time(nullptr)),
      storage_([this](const ServerRequest& request) { return serve_storage(request); }),
      api_([this](const ServerRequest& request) { return serve_api(request); }) {}

void GitHubServer::direct(std::vector<std::string>& environment) const {
  environment.push_back("GITHUB_API_URL=" + url());
  environment.push_back(std::string("GITHUB_TOKEN=") + token);
}

std::int64_t GitHubServer::add_run(const StagedRun& run) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t id = first_run_id + std::ssize(runs_);
  (runs_[id] = run).attempts.clear();
  for (const StagedAttempt& attempt : run.attempts) append(id, attempt);
  return id;
}

void GitHubServer::add_attempt(std::int64_t run_id, StagedAttempt attempt) {
  const std::scoped_lock lock(mutex_);
  append(run_id, std::move(attempt));
}

void GitHubServer::append(std::int64_t id, StagedAttempt attempt) {
  StagedRun& run = runs_.at(id);
  const std::int64_t start = now_ - run.age + std::ssize(run.attempts) * attempt_spacing;
  for (StagedJob& job : attempt.jobs) {
    if (job.started == 0) job.started = start + job.delay;
  }
  if (attempt.carries_over) {
    const std::vector<StagedJob> rerun_jobs = attempt.jobs;
    for (const StagedJob& job : run.attempts.back().jobs) {
      if (std::ranges::count(rerun_jobs, job.name, &StagedJob::name) == 0)
        attempt.jobs.push_back(job);
    }
  }
  for (StagedJob& job : attempt.jobs) {
    job.id = first_job_id + std::ssize(jobs_);
    jobs_[job.id] = {id, job};
  }
  run.attempts.push_back(std::move(attempt));
}

int GitHubServer::attempts(std::int64_t run_id) const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(runs_.at(run_id).attempts.size());
}

std::int64_t GitHubServer::job_id(std::int64_t run_id, int attempt, const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  for (const StagedJob& job : runs_.at(run_id).attempts.at(attempt - 1).jobs) {
    if (job.name == name) return job.id;
  }
  throw std::out_of_range("no job " + name);
}

void GitHubServer::script_reruns(std::int64_t run_id, const std::string& job,
                                 const std::vector<std::string>& conclusions) {
  const std::scoped_lock lock(mutex_);
  scripts_[{run_id, job}] = {conclusions.begin(), conclusions.end()};
}

void GitHubServer::allow(std::size_t requests, int reset_seconds) {
  const std::scoped_lock lock(mutex_);
  remaining_ = requests;
  reset_ = std::time(nullptr) + reset_seconds;
}

void GitHubServer::intercept(Intercept handler) {
  const std::scoped_lock lock(mutex_);
  intercept_ = std::move(handler);
}

std::vector<std::string> GitHubServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

std::size_t GitHubServer::count(const std::string& pattern) const {
  regex_t compiled;
  if (::regcomp(&compiled, pattern.c_str(), REG_EXTENDED) != 0)
    throw std::invalid_argument(pattern);
  const std::size_t found = std::ranges::count_if(requests(), [&](const std::string& request) {
    return ::regexec(&compiled, request.c_str(), 0, nullptr, 0) == 0;
  });
  ::regfree(&compiled);
  return found;
}

void GitHubServer::forget_requests() {
  const std::scoped_lock lock(mutex_);
  requests_.clear();
}

ServerResponse GitHubServer::serve_api(const ServerRequest& request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back(request.method + " " + request.path);
  if (auto reply = intercept_ ? intercept_(request) : std::nullopt) return *reply;
  if (request.header("user-agent").empty()) return refusal(403, "Send a User-Agent header");
  if (request.header("authorization") != std::string("Bearer ") + token) {
    return refusal(401, "Bad credentials");
  }
  if (std::time(nullptr) >= reset_) {
    remaining_ = 1'000'000;
    reset_ = std::time(nullptr) + 3600;
  }
  ServerResponse reply = remaining_ > 0 ? route(request) : refusal(403, "API rate limit exceeded");
  if (remaining_ > 0) --remaining_;
  reply.headers["x-ratelimit-remaining"] = std::to_string(remaining_);
  reply.headers["x-ratelimit-reset"] = std::to_string(reset_);
  return reply;
}

ServerResponse GitHubServer::route(const ServerRequest& request) {
  if (request.path.starts_with(check_runs) && request.path.ends_with("/annotations")) {
    const auto job = jobs_.find(number(split(request.path, '/').at(5)));
    if (job == jobs_.end()) return refusal(404, "Not Found");
    Json annotations = Json::array();
    if (const std::string& message = job->second.second.annotation; !message.empty()) {
      annotations.push_back({{"annotation_level", "failure"}, {"message", message}});
    }
    return {200, dump_json(annotations)};
  }
  if (!request.path.starts_with(actions)) return refusal(404, "Not Found");
  const auto parts = split(std::string_view(request.path).substr(actions.size()), '/');
  if (parts.size() == 1) return parts[0] == "runs" ? list_runs(request) : refusal(404, "Not Found");
  const std::int64_t id = number(parts[1]);
  const std::string verb = fmt::format("{} {}", request.method, parts.back());
  const auto redirect = [&](const std::string& blob) {
    return ServerResponse{
        302, "", {{"location", storage_url() + "/blobs/" + blob + "?sig=secret"}}};
  };
  if (parts[0] == "jobs" && jobs_.contains(id)) {
    const StagedJob job = jobs_.at(id).second;
    if (verb == "POST rerun") {
      return rerun(jobs_.at(id).first, [&](const StagedJob& it) { return it.name == job.name; });
    }
    if (verb == "GET logs" && job.log_is == StagedJob::Log::expired) return refusal(410, "Gone");
    if (verb == "GET logs" && job.log_is == StagedJob::Log::served)
      return redirect(std::to_string(id));
  }
  if (parts[0] != "runs" || !runs_.contains(id)) return refusal(404, "Not Found");
  const int latest = static_cast<int>(runs_.at(id).attempts.size());
  const bool names_attempt = parts.size() >= 4 && parts[2] == "attempts";
  const int attempt = names_attempt ? static_cast<int>(number(parts[3])) : latest;
  if (attempt < 1 || attempt > latest) return refusal(404, "Not Found");
  if (verb == "POST rerun") return rerun(id, [](const StagedJob&) { return true; });
  if (verb == "POST rerun-failed-jobs") return rerun(id, failed);
  if (verb == "GET logs") return redirect(fmt::format("{}/{}", id, attempt));
  if (verb == "GET jobs") {
    return list_jobs(request, id, asked(request, "filter") == "all" ? 1 : attempt, attempt);
  }
  if (parts.size() == (names_attempt ? 4 : 2)) return {200, dump_json(run_json(id, attempt))};
  return refusal(404, "Not Found");
}

ServerResponse GitHubServer::serve_storage(const ServerRequest& request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back(request.method + " " + request.path);
  if (auto reply = intercept_ ? intercept_(request) : std::nullopt) return *reply;
  if (!request.header("authorization").empty()) return {400, "the token was sent on"};
  const auto parts = split(request.path, '/');
  const std::int64_t id = number(parts.at(2));
  if (parts.size() == 3)
    return {200, stamped_log(jobs_.at(id).second), {{"content-type", "text/plain"}}};
  std::vector<std::pair<std::string, std::string>> files;
  for (const StagedJob& job : runs_.at(id).attempts.at(number(parts.at(3)) - 1).jobs) {
    std::string name = fmt::format("{}_{}.txt", files.size(), job.name);
    std::erase_if(name, [](char c) { return c == '/' || c == ':'; });
    if (job.log_is != StagedJob::Log::expired) files.emplace_back(name, stamped_log(job));
  }
  return {200, stored_zip(files), {{"content-type", "application/zip"}}};
}

ServerResponse GitHubServer::page(const ServerRequest& request, const char* key, std::size_t total,
                                  std::size_t cap,
                                  const std::function<Json(std::size_t)>& item) const {
  const std::size_t wanted = number(asked(request, "per_page"));
  const std::size_t size = wanted == 0 ? 30 : std::min<std::size_t>(wanted, 100);
  const std::size_t current = std::max<std::int64_t>(1, number(asked(request, "page")));
  const std::size_t last = (std::min(total, cap) + size - 1) / size;
  Json items = Json::array();
  for (std::size_t at = (current - 1) * size; at < std::min({current * size, total, cap}); ++at) {
    items.push_back(item(at));
  }
  ServerResponse reply{200, dump_json({{"total_count", total}, {key, std::move(items)}})};
  std::string link = url() + request.path + "?";
  for (const auto& [name, value] : request.query) {
    if (name != "page") link += fmt::format("{}={}&", name, value);
  }
  if (current < last) {
    reply.headers["link"] = fmt::format(R"(<{0}page={1}>; rel="next", <{0}page={2}>; rel="last")",
                                        link, current + 1, last);
  }
  return reply;
}

ServerResponse GitHubServer::list_runs(const ServerRequest& request) const {
  const std::string range = asked(request, "created");
  const std::string sha = asked(request, "head_sha");
  const std::size_t dots = range.find("..");
  if (!range.empty() && dots == std::string::npos) return refusal(422, "Validation Failed");
  const double since = parse_timestamp(range.substr(0, dots)).value_or(0);
  const double until = parse_timestamp(range.empty() ? "" : range.substr(dots + 2)).value_or(1e12);
  std::vector<std::pair<double, std::int64_t>> found;
  for (const auto& [id, run] : runs_) {
    const auto created = static_cast<double>(now_ - run.age);
    if (created < since || created > until || (!sha.empty() && sha != run.sha)) continue;
    found.emplace_back(created, id);
  }
  std::ranges::sort(found, std::greater{});
  const std::size_t cap = range.empty() && sha.empty() ? found.size() : 1000;
  return page(request, "workflow_runs", found.size(), cap, [&](std::size_t at) {
    return run_json(found[at].second, static_cast<int>(runs_.at(found[at].second).attempts.size()));
  });
}

ServerResponse GitHubServer::list_jobs(const ServerRequest& request, std::int64_t id, int first,
                                       int last) const {
  const StagedRun& run = runs_.at(id);
  std::vector<Json> jobs;
  for (int attempt = first; attempt <= last; ++attempt) {
    for (const StagedJob& job : run.attempts[attempt - 1].jobs)
      jobs.push_back(job_json(job, id, run, attempt));
  }
  return page(request, "jobs", jobs.size(), jobs.size(), [&](std::size_t at) { return jobs[at]; });
}

Json GitHubServer::run_json(std::int64_t id, int attempt) const {
  const StagedRun& run = runs_.at(id);
  const StagedAttempt& staged = run.attempts.at(attempt - 1);
  const std::string conclusion = conclusion_of(staged);
  const std::int64_t started = now_ - run.age + (attempt - 1) * attempt_spacing;
  std::int64_t updated = started;
  for (const StagedJob& job : staged.jobs) updated = std::max(updated, job.started + job.seconds);
  return {{"id", id},
          {"name", run.workflow},
          {"head_branch", run.branch},
          {"head_sha", run.sha},
          {"path", fmt::format(".github/workflows/{}.yml", ascii_lower(run.workflow))},
          {"run_attempt", attempt},
          {"event", run.event},
          {"status", conclusion.empty() ? "in_progress" : "completed"},
          {"conclusion", or_null(conclusion)},
          {"workflow_id", run.workflow_id},
          {"html_url", fmt::format("https://github.com/acme/widgets/actions/runs/{}", id)},
          {"created_at", date(now_ - run.age)},
          {"updated_at", date(updated)},
          {"run_started_at", date(started)},
          {"actor", {{"login", run.author}}},
          {"head_commit", {{"id", run.sha}, {"author", {{"name", run.author}}}}}};
}

ServerResponse GitHubServer::rerun(std::int64_t id,
                                   const std::function<bool(const StagedJob&)>& is_rerun) {
  const StagedRun& run = runs_.at(id);
  if (run.age > rerun_window) return refusal(403, "The run was created over a month ago");
  if (conclusion_of(run.attempts.back()).empty()) return refusal(403, "The run is still going");
  StagedAttempt next{.carries_over = true};
  for (StagedJob job : run.attempts.back().jobs) {
    if (!is_rerun(job)) continue;
    if (auto& script = scripts_[{id, job.name}]; !script.empty()) {
      job.conclusion = script.front();
      script.pop_front();
    }
    job.started = 0;
    next.jobs.push_back(job);
  }
  if (next.jobs.empty() || run.attempts.size() > 50) return refusal(403, "The run cannot be rerun");
  append(id, std::move(next));
  return {201, "{}"};
}

std::string stored_zip(const std::vector<std::pair<std::string, std::string>>& files) {
  const auto little = [](std::uint64_t value, std::size_t bytes) {
    return std::string(reinterpret_cast<const char*>(&value), bytes);
  };
  std::string zip;
  std::string directory;
  for (const auto& [name, content] : files) {
    boost::crc_32_type crc;
    crc.process_bytes(content.data(), content.size());
    const std::string header = little(20, 2) + little(0x800, 2) + little(0, 6) +
                               little(crc.checksum(), 4) + little(content.size(), 4) +
                               little(content.size(), 4) + little(name.size(), 4);
    directory += fmt::format("PK\1\2{}{}{}{}{}", little(20, 2), header, std::string(10, '\0'),
                             little(zip.size(), 4), name);
    zip += fmt::format("PK\3\4{}{}{}", header, name, content);
  }
  return zip + directory + "PK\5\6" + little(0, 4) + little(files.size(), 2) +
         little(files.size(), 2) + little(directory.size(), 4) + little(zip.size(), 4) +
         little(0, 2);
}

}  // namespace assay
