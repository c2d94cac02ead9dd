#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/json/json.h"
#include "tests/kit/loopback_server.h"

namespace assay {

struct StagedJob {
  enum class Log : std::uint8_t {
    served,
    expired,      // 410.
    only_in_zip,  // 404, though the attempt's zip holds it.
  };

  std::string name;
  std::string conclusion = "success";  // Empty while it runs.
  int seconds = 60;
  int delay = 0;  // From the attempt's start.
  std::string log = "##[error]Process completed with exit code 1.\n";
  Log log_is = Log::served;
  std::string annotation;

  // The server sets these.
  std::int64_t id = 0;
  std::int64_t started = 0;
};

struct StagedAttempt {
  std::vector<StagedJob> jobs;
  std::string conclusion;     // If empty, it follows from the jobs.
  bool carries_over = false;  // A partial rerun: the jobs not named are listed again, with new ids.
};

// Attempt N starts (N - 1) * 1000 seconds after the run is created.
struct StagedRun {
  std::string sha;
  std::vector<StagedAttempt> attempts;
  std::string workflow = "CI";
  std::int64_t workflow_id = 1;
  std::int64_t age = 86'400;  // Seconds before the server's start.
  std::string branch = "main";
  std::string event = "push";
  std::string author = "dev";
};

// A stand-in for the Actions API of the repository acme/widgets, after GitHub's documented replies.
// Logs redirect to a second server, which refuses a request that carries a token.
class GitHubServer {
 public:
  static constexpr const char* repository = "acme/widgets";
  static constexpr const char* token = "stand-in-token-0123456789";

  // It may answer in the server's place. Calls come one at a time, and must not call the server.
  using Intercept = std::function<std::optional<ServerResponse>(const ServerRequest&)>;

  GitHubServer();

  std::string url() const { return api_.url(); }
  std::string storage_url() const { return storage_.url(); }

  // Sets GITHUB_API_URL and GITHUB_TOKEN, as in `github.direct(program.environment)`.
  void direct(std::vector<std::string>& environment) const;

  std::int64_t add_run(const StagedRun& run);
  void add_attempt(std::int64_t run_id, StagedAttempt attempt);
  int attempts(std::int64_t run_id) const;
  std::int64_t job_id(std::int64_t run_id, int attempt, const std::string& name) const;

  // How the next reruns of a job end. With none left, it ends as it did before.
  void script_reruns(std::int64_t run_id, const std::string& job,
                     const std::vector<std::string>& conclusions);

  // The primary rate limit: so many more requests, then none for `reset_seconds`.
  void allow(std::size_t requests, int reset_seconds = 3600);

  // It sees the requests to both servers; those for a log's link start with /blobs/.
  void intercept(Intercept handler);

  // "METHOD PATH" of each request to either server.
  std::vector<std::string> requests() const;

  // Those in which a regular expression is found, such as "/jobs$" or "^POST".
  std::size_t count(const std::string& pattern) const;
  void forget_requests();

 private:
  ServerResponse serve_api(const ServerRequest& request);
  ServerResponse serve_storage(const ServerRequest& request);
  ServerResponse route(const ServerRequest& request);
  ServerResponse list_runs(const ServerRequest& request) const;
  ServerResponse list_jobs(const ServerRequest& request, std::int64_t id, int first,
                           int last) const;
  ServerResponse page(const ServerRequest& request, const char* key, std::size_t total,
                      std::size_t cap, const std::function<Json(std::size_t)>& item) const;
  ServerResponse rerun(std::int64_t id, const std::function<bool(const StagedJob&)>& is_rerun);
  Json run_json(std::int64_t id, int attempt) const;
  void append(std::int64_t id, StagedAttempt attempt);

  mutable std::mutex mutex_;
  std::int64_t now_;
  std::map<std::int64_t, StagedRun> runs_;
  std::map<std::int64_t, std::pair<std::int64_t, StagedJob>> jobs_;  // With the id of its run.
  std::map<std::pair<std::int64_t, std::string>, std::deque<std::string>> scripts_;
  std::size_t remaining_ = 1'000'000;
  std::int64_t reset_ = 0;
  Intercept intercept_;
  std::vector<std::string> requests_;
  LoopbackServer storage_;
  LoopbackServer api_;
};

// A zip of these names and contents, not compressed.
std::string stored_zip(const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace assay
