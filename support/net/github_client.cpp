#include "support/net/github_client.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <set>
#include <thread>

#include "support/io/environment.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {
namespace {

using Fault = HttpResponse::Fault;
using Seconds = std::chrono::duration<double>;

constexpr int most_limits_in_a_row = 8;
constexpr double longest_limit_seconds = 86'400;

std::string without_query(const std::string& url) { return url.substr(0, url.find('?')); }

std::string header_of(const HttpResponse& response, const std::string& name) {
  const auto found = response.headers.find(name);
  return found == response.headers.end() ? "" : found->second;
}

// If the hour's requests are used up. By the server's clock, since ours may be wrong.
std::optional<double> seconds_to_reset(const HttpResponse& response) {
  const auto reset = parse_number(header_of(response, "x-ratelimit-reset"));
  if (!reset || header_of(response, "x-ratelimit-remaining") != "0") return std::nullopt;
  const std::string date = header_of(response, "date");
  const double now = parse_timestamp(date.substr(date.find(',') + 1))
                         .value_or(static_cast<double>(std::time(nullptr)));
  return std::max(0.0, *reset - now) + 1;
}

// Nothing unless the reply is a rate limit: a 403 may also mean a missing permission.
std::optional<double> rate_limit_wait(const HttpResponse& response, int earlier_limits) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto wait = response.retry_after()) return wait;
  if (const auto wait = seconds_to_reset(response)) return wait;
  const std::string body = ascii_lower(response.body);
  if (response.status == 429 || body.find("rate limit") != std::string::npos ||
      body.find("abuse detection") != std::string::npos) {
    return std::ldexp(60, earlier_limits);
  }
  return std::nullopt;
}

bool may_pass(const HttpResponse& response, bool at_home) {
  if (response.fault != Fault::none) {
    return response.fault != Fault::misconfigured && response.fault != Fault::oversize;
  }
  // The link that a log redirects to lasts a minute; asking again gives a new one.
  if (!at_home && (response.status == 403 || response.status == 429)) return true;
  return response.status == 408 || response.status >= 500;
}

std::optional<std::string> next_link(const HttpResponse& response) {
  const std::string links = header_of(response, "link");
  for (const std::string_view link : split(links, '<')) {
    const std::size_t end = link.find('>');
    if (end == std::string_view::npos) continue;
    if (link.find("rel=\"next\"", end) != std::string_view::npos ||
        link.find("rel=next", end) != std::string_view::npos) {
      return std::string(link.substr(0, end));
    }
  }
  return std::nullopt;
}

Json json_of(const HttpResponse& response, const std::string& url) {
  if (Json reply = json_in(response.body); reply.is_structured()) return reply;
  throw GitHubError(fmt::format("{}: the reply is not GitHub's JSON", without_query(url)),
                    {"check GITHUB_API_URL: on GitHub Enterprise Server it ends in /api/v3"},
                    response.status);
}

std::string describe_wait(double seconds) {
  return seconds < 120 ? counted(static_cast<std::size_t>(std::ceil(seconds)), "second")
                       : counted(static_cast<std::size_t>(std::ceil(seconds / 60)), "minute");
}

}  // namespace

GitHubOptions github_options(Notify notify) {
  GitHubOptions options{.notify = std::move(notify)};
  options.api_url = trim(environment("GITHUB_API_URL").value_or(options.api_url));
  options.token = trim(environment("GITHUB_TOKEN").value_or(environment("GH_TOKEN").value_or("")));
  return options;
}

GitHubClient::GitHubClient(GitHubOptions options) : options_(std::move(options)) {
  while (options_.api_url.ends_with('/')) options_.api_url.pop_back();
  const std::string origin = origin_of(options_.api_url);
  if (!(origin.starts_with("https://") || origin.starts_with("http://")) ||
      origin.find('@') != std::string::npos) {
    throw Error("GITHUB_API_URL is not a plain web address",
                {"it looks like https://api.github.com or https://HOST/api/v3, with no password"});
  }
  if (std::ranges::any_of(options_.token, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw Error("the GitHub token holds a space or a character that no token has",
                {"set GITHUB_TOKEN to the token alone"});
  }
}

Json GitHubClient::get(const std::string& path) {
  const std::string url = options_.api_url + path;
  return json_of(exchange({.url = url}), url);
}

void GitHubClient::get_pages(const std::string& path,
                             const std::function<bool(const Json&)>& take) {
  std::set<std::string> seen;
  for (std::string url = options_.api_url + path; seen.insert(url).second;) {
    const HttpResponse response = exchange({.url = url});
    const std::optional<std::string> next = next_link(response);
    if (!take(json_of(response, url)) || !next) return;
    // Behind a proxy, links name the server itself. Only their query is taken from another origin.
    url = origin_of(*next) == origin_of(options_.api_url)
              ? *next
              : without_query(url) + next->substr(without_query(*next).size());
  }
  throw GitHubError(without_query(path) + ": the pages of the reply lead in a circle", {}, 0);
}

Json GitHubClient::post(const std::string& path, const Json& body) {
  return write("POST", path, body);
}

Json GitHubClient::patch(const std::string& path, const Json& body) {
  return write("PATCH", path, body);
}

Json GitHubClient::write(const std::string& method, const std::string& path, const Json& body) {
  const HttpRequest request{.url = options_.api_url + path,
                            .body = body.is_null() ? "{}" : dump_json(body),
                            .method = method};
  return object_in(exchange(request).body);
}

void GitHubClient::download(const std::string& path, const Path& file, std::size_t max_bytes,
                            const std::string& limit_flag) {
  std::optional<AtomicFile> draft;
  std::size_t received = 0;
  const auto check_size = [&](std::size_t bytes) {
    if (bytes <= max_bytes) return;
    throw Error(fmt::format("{}: it is larger than {}", path, describe_size(max_bytes)),
                {"raise the limit with " + limit_flag});
  };
  const auto restart = [&] {
    draft.emplace(file);
    received = 0;
  };
  const HttpRequest request{.url = options_.api_url + path,
                            .timeout_seconds = 60,
                            .max_bytes = std::max(max_bytes, max_bytes + 16 * mebibyte),
                            .sink =
                                [&](std::string_view bytes) {
                                  check_size(received += bytes.size());
                                  draft->write(bytes);
                                },
                            .expect = check_size};
  exchange(request, restart);
  if (draft) draft->commit();
}

HttpResponse GitHubClient::exchange(const HttpRequest& request,
                                    const std::function<void()>& restart) {
  std::size_t faults = 0;
  for (int limits = 0;;) {
    await_turn();
    if (restart) restart();
    bool at_home = true;
    HttpResponse response = follow(request, at_home);
    if (response.ok()) return response;
    if (const auto wait = at_home ? rate_limit_wait(response, limits) : std::nullopt) {
      if (++limits == most_limits_in_a_row) {
        throw RateLimited("GitHub's rate limit does not lift", {"try again later"}, 429);
      }
      hold_back(*wait);
      continue;
    }
    const bool never_there = response.fault == Fault::unreachable && !answered_;
    if (request.body || never_there || !may_pass(response, at_home) || faults == options_.retries) {
      throw error_of(request, response, at_home);
    }
    const double pause = response.retry_after().value_or(std::ldexp(0.5, static_cast<int>(faults)));
    ++faults;
    std::this_thread::sleep_for(Seconds(std::min(pause, options_.max_wait_seconds)));
  }
}

HttpResponse GitHubClient::follow(HttpRequest request, bool& at_home) {
  for (int redirects = 0;; ++redirects) {
    at_home = at_home && origin_of(request.url) == origin_of(options_.api_url);
    request.headers.clear();
    if (at_home) {
      request.headers = {{"Accept", "application/vnd.github+json"},
                         {"X-GitHub-Api-Version", "2022-11-28"}};
      if (!options_.token.empty()) request.headers["Authorization"] = "Bearer " + options_.token;
      if (request.body) request.headers["Content-Type"] = "application/json";
      ++requests_;
    }
    // libcurl sends a request again when a kept connection dies, so a write gets a new one.
    HttpResponse response = request.body ? HttpClient().send(request) : http_.send(request);
    if (response.status != 0) answered_ = true;
    if (const auto wait = seconds_to_reset(response); wait && at_home && response.status < 400) {
      hold_back(*wait);
    }
    const bool downgrades =
        request.url.starts_with("https:") && !ascii_lower(response.redirect).starts_with("https:");
    const bool moves_write =
        request.body &&
        (response.status < 307 || origin_of(response.redirect) != origin_of(request.url));
    if (response.redirect.empty() || redirects == most_redirects || downgrades || moves_write) {
      return response;
    }
    // A 302 leads to a signed link, which needs no token even where the API's host serves it.
    if (request.sink && response.status == 302) at_home = false;
    request.url = response.redirect;
  }
}

void GitHubClient::hold_back(double seconds) {
  const std::scoped_lock lock(mutex_);
  const Seconds wait(std::min(seconds, longest_limit_seconds));
  resume_at_ = std::max(resume_at_, Clock::now() + std::chrono::ceil<Clock::duration>(wait));
}

void GitHubClient::await_turn() {
  while (true) {
    std::unique_lock lock(mutex_);
    const Seconds left = resume_at_ - Clock::now();
    lock.unlock();
    if (left.count() <= 0) return;
    if (left.count() > options_.max_wait_seconds) {
      std::vector<std::string> hints{"run the command again then, or wait with --max-wait SECONDS"};
      if (options_.token.empty()) hints.emplace_back("set GITHUB_TOKEN for a far higher limit");
      throw RateLimited(
          "GitHub's rate limit is reached, and lifts in " + describe_wait(left.count()), hints,
          429);
    }
    if (left.count() > 5) {
      options_.notify("GitHub's rate limit is reached; waiting " + describe_wait(left.count()));
    }
    std::this_thread::sleep_for(left);
  }
}

GitHubError GitHubClient::error_of(const HttpRequest& request, const HttpResponse& response,
                                   bool at_home) const {
  const std::string url = without_query(request.url);
  const int status = response.fault == Fault::none ? response.status : 0;
  std::string said =
      status == 0 ? response.fault_message : text_in(object_in(response.body), "message");
  const std::string& token = options_.token;
  for (std::size_t at = 0; !token.empty() && (at = said.find(token, at)) != std::string::npos;) {
    said.replace(at, token.size(), "***");
    at += 3;
  }
  said = utf8_prefix(said, 300);
  std::string message = fmt::format("{}: HTTP {}{}{}", url, status, said.empty() ? "" : ": ", said);
  std::vector<std::string> hints;
  if (status == 0) {
    message = fmt::format("{}: {}: {}", url,
                          response.status == 0 ? "no reply" : "the reply is cut off", said);
    hints = {"check the network and GITHUB_API_URL, then try again"};
  } else if (!at_home) {
    message += ", from the server that it redirects to";
  } else if (status == 401) {
    message = fmt::format(
        "{} ({})", token.empty() ? "GitHub asks for a token" : "GitHub refuses the token", message);
    hints = {"set GITHUB_TOKEN to a token that has not expired; `gh auth token` prints one"};
  } else if (status == 403 && token.empty()) {
    hints = {"set GITHUB_TOKEN: GitHub gives logs and takes writes only with a token"};
  } else if (status == 403) {
    hints = {request.body ? "check that the token may write, such as `actions: write` for a rerun"
                          : "check that the token has the permission `actions: read`"};
  }
  if (request.body && (status == 0 || status >= 500)) {
    hints.emplace_back("the request was not sent again, since GitHub may have carried it out");
  }
  return {message, hints, at_home || status == 404 || status == 410 ? status : 0};
}

}  // namespace assay
