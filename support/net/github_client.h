#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/io/files.h"
#include "support/json/json.h"
#include "support/net/http_client.h"

namespace assay {

struct GitHubOptions {
  std::string api_url = "https://api.github.com";
  std::string token;              // Empty to ask anonymously.
  double max_wait_seconds = 120;  // For one rate limit. --max-wait
  std::size_t retries = 3;        // Of a read, after a fault that may pass.
  Notify notify = ignore_notice;
};

// From GITHUB_API_URL, and GITHUB_TOKEN or else GH_TOKEN.
GitHubOptions github_options(Notify notify);

class GitHubError : public Error {
 public:
  GitHubError(const std::string& message, std::vector<std::string> hints, int status)
      : Error(message, std::move(hints)), status_(status) {}

  // The HTTP status; 0 if no whole reply came.
  int status() const { return status_; }

  // Whether GitHub said no. If not, a write may have been carried out all the same.
  bool refused() const { return status_ >= 400 && status_ < 500; }

 private:
  int status_;
};

// A rate limit that lasts longer than the client may wait. The request was not carried out.
class RateLimited : public GitHubError {
 public:
  using GitHubError::GitHubError;
};

// GitHub's REST API, from any number of threads. It obeys rate limits, and the token goes to the
// API's own origin alone and into no message. Paths start with "/", as in "/repos/OWNER/NAME".
// Any fault is a GitHubError, but for a reply past its size limit.
class GitHubClient {
 public:
  explicit GitHubClient(GitHubOptions options);

  Json get(const std::string& path);

  // Follows Link headers while `take` returns true.
  void get_pages(const std::string& path, const std::function<bool(const Json& page)>& take);

  // A write is sent again only after a rate limit, which says that it was not carried out.
  Json post(const std::string& path, const Json& body);
  Json patch(const std::string& path, const Json& body);

  // Saves what `path` redirects to. Past `max_bytes` comes an Error that names `limit_flag`.
  void download(const std::string& path, const Path& file, std::size_t max_bytes,
                const std::string& limit_flag);

  const std::string& api_url() const { return options_.api_url; }

  // Those sent to the API so far.
  std::size_t requests() const { return requests_; }

 private:
  using Clock = std::chrono::steady_clock;

  HttpResponse exchange(const HttpRequest& request, const std::function<void()>& restart = {});
  HttpResponse follow(HttpRequest request, bool& at_home);
  Json write(const std::string& method, const std::string& path, const Json& body);
  void hold_back(double seconds);
  void await_turn();
  GitHubError error_of(const HttpRequest& request, const HttpResponse& response,
                       bool at_home) const;

  GitHubOptions options_;
  HttpClient http_;
  std::atomic<std::size_t> requests_ = 0;
  std::atomic<bool> answered_ = false;
  std::mutex mutex_;
  Clock::time_point resume_at_;
};

}  // namespace assay
