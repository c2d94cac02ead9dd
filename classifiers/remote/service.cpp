#include "classifiers/remote/service.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "classifiers/remote/phrases.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Fault = HttpResponse::Fault;

constexpr std::size_t default_retries = 8;
constexpr double longest_wait_seconds = 600;

// Ends a worker whose run is already doomed by another's exception.
struct Stopped {};

// More tokens than a whole minute allows, however long one waits.
bool is_too_large_for_the_rate(const HttpResponse& response) {
  return response.status == 429 && mentions(response.body, "request too large");
}

bool is_rate_limit(const HttpResponse& response) {
  if (is_too_large_for_the_rate(response)) return false;
  return response.status == 429 || response.status == 503 || response.status == 529;
}

bool may_pass(const HttpResponse& response) {
  if (response.fault != Fault::none) return true;
  if (is_too_large_for_the_rate(response)) return false;
  const auto advice = response.headers.find("x-should-retry");
  if (advice != response.headers.end()) return advice->second == "true";
  return response.status == 408 || response.status == 409 || response.status == 429 ||
         (response.status >= 500 && response.status != 501);
}

bool is_about_the_request(const HttpResponse& response, const Call& call) {
  if (response.status < 500) return !may_pass(response);
  return response.fault == Fault::none && call.is_rejection &&
         call.is_rejection(Answer{.body = response.body}.complaint());
}

bool quota_is_spent(const HttpResponse& response) {
  return response.status == 402 || ((response.status == 400 || response.status == 429) &&
                                    mentions(response.body,
                                             "insufficient_quota|spend_limit|credit balance|usage "
                                             "limit|spend limit|billing_hard_limit"));
}

std::string describe(const HttpResponse& response) {
  if (response.fault != Fault::none) return response.fault_message;
  return fmt::format("HTTP {}: {}", response.status, Answer{.body = response.body}.complaint());
}

void remove_secrets(std::string& text, const std::vector<std::string>& secrets) {
  constexpr std::size_t shortest_secret = 8;  // Local servers take keys such as "none" or "ollama".
  for (const std::string& secret : secrets) {
    if (secret.size() < shortest_secret) continue;
    for (std::size_t at = text.find(secret); at != text.npos; at = text.find(secret, at + 3)) {
      text.replace(at, secret.size(), "***");
    }
  }
}

}  // namespace

std::string Answer::complaint() const {
  Json said = object_in(body);
  for (const char* key : {"error", "message", "detail"}) {
    if (said.is_object() && said.contains(key)) said = Json(said[key]);
  }
  const std::string text = said.is_string() ? said.get<std::string>() : body;
  return redact_secrets(utf8_prefix(squeeze_space(text), 400));
}

Service::Service(Spec spec, Endpoint endpoint, const Context& context,
                 const ServiceDefaults& defaults)
    : spec_(std::move(spec)),
      endpoint_(std::move(endpoint)),
      shown_url_(redact_secrets(endpoint_.url)),
      jobs_(
          spec_.integer("jobs", 1, 4096).value_or(context.jobs > 0 ? context.jobs : defaults.jobs)),
      retries_(spec_.integer("retries", 0, 100).value_or(default_retries)),
      timeout_seconds_(spec_.number("timeout", 0.001, 1e6)
                           .value_or(context.timeout_seconds.value_or(defaults.timeout_seconds))),
      max_bytes_(context.limits.reply_bytes),
      throttle_(jobs_, spec_.number("rpm", 0.01, 1e9)) {}

void Service::pause(double seconds) const {
  if (!pause_for(std::chrono::duration<double>(seconds), stop_.get_token())) throw Stopped{};
}

HttpResponse Service::send_once(const Call& call) {
  const auto entered = throttle_.enter(stop_.get_token());
  if (!entered) throw Stopped{};
  // A request under way is left to finish: its reply is paid for, and belongs in the cache.
  HttpResponse response = client_.send({.url = endpoint_.address_of(call.path),
                                        .headers = endpoint_.headers,
                                        .body = call.body,
                                        .timeout_seconds = timeout_seconds_,
                                        .max_bytes = call.max_bytes.value_or(max_bytes_)});
  throttle_.leave(*entered, is_rate_limit(response));
  remove_secrets(response.body, endpoint_.secrets);
  if (response.status != 0) reached_ = true;
  if (response.ok() && call.is_whole && !call.is_whole(response.body)) {
    response.fault = Fault::broken;
    response.fault_message = "the reply is cut off, or not of this service's form: " +
                             Answer{.body = response.body}.complaint();
  }
  return response;
}

void Service::refuse_if_doomed(const HttpResponse& response) const {
  const auto doom = [&](std::string_view what, const std::string& mend) {
    throw spec_.error(fmt::format("{} {} ({})", shown_url_, what, describe(response)), {mend});
  };
  if (response.fault == Fault::misconfigured) doom("cannot be used", endpoint_.when_down);
  if (response.fault != Fault::none || response.ok()) return;
  if (quota_is_spent(response)) {
    doom("says that the quota is spent",
         "add credit or raise the limit; the same command then goes on");
  }
  // OpenRouter's moderation answers 403 too, about the one text, and OpenAI about logprobs.
  if (response.status == 401 ||
      (response.status == 403 && !mentions(response.body, "flagged|logprobs"))) {
    doom("refused access",
         endpoint_.key_variable.empty()
             ? "name the variable that holds its key with key_env"
             : fmt::format("{} the key in {}", endpoint_.has_key ? "check" : "put",
                           endpoint_.key_variable));
  }
  // Following it would hand the key to another address.
  if (response.status >= 300 && response.status < 400) doom("redirects", "give the final address");
  if (may_pass(response) && response.retry_after() > longest_wait_seconds) {
    doom(fmt::format("asks to wait {:.0f} s", *response.retry_after()),
         "run the same command after that");
  }
}

Answer Service::give_up(const HttpResponse& last, std::size_t tries) {
  // A few texts may break a server. It is down when a second wave of requests fails too.
  const std::size_t too_many = served_a_post_ ? jobs_ + 3 : 3;
  if (last.fault == Fault::unreachable || ++given_up_in_a_row_ >= too_many) {
    std::vector<std::string> hints{last.fault == Fault::timeout
                                       ? "allow more time with --timeout SECONDS"
                                       : endpoint_.when_down};
    if (served_a_post_) hints.emplace_back("the same command then finishes the run");
    throw spec_.error(fmt::format("{} does not answer ({})", shown_url_, describe(last)), hints);
  }
  return {.failure = Failure{transport_failure, fmt::format("{}, after {}", describe(last),
                                                            counted(tries, "attempt"))}};
}

Answer Service::call(const Call& call) {
  for (std::size_t tries = 1;; ++tries) {
    HttpResponse response = send_once(call);
    refuse_if_doomed(response);
    if (response.fault == Fault::oversize) {
      return {.failure =
                  Failure{"oversize",
                          fmt::format("the reply is over {}; raise the limit with --max-reply-size",
                                      describe_size(max_bytes_))}};
    }
    if (response.ok() || is_about_the_request(response, call)) {
      given_up_in_a_row_ = 0;
      if (response.ok() && call.body && !call.is_preparation) served_a_post_ = true;
      return {response.status, std::move(response.body), response.seconds};
    }
    const bool unreachable = response.fault == Fault::unreachable;
    std::size_t retries = may_pass(response) ? retries_ : 0;
    if (!call.repeatable && !unreachable && !is_rate_limit(response)) retries = 0;
    if (unreachable) retries = std::min<std::size_t>(retries, reached_ ? 5 : 1);
    if (response.fault == Fault::timeout && !served_a_post_)
      retries = std::min<std::size_t>(retries, 2);
    if (tries > retries) return give_up(response, tries);

    const double first_wait = response.status == 429 && !response.retry_after() ? 0.5 : 0.1;
    const double backoff = first_wait * std::min(std::exp2(tries - 1), 64.0);
    const double jitter = Random(::getpid(), backoffs_++).uniform();
    pause(std::max(response.retry_after().value_or(0), backoff / 2) + backoff / 2 * jitter);
  }
}

void Service::for_each(std::size_t count, const std::function<void(std::size_t index)>& work) {
  parallel_for(count, jobs_, [&](std::size_t index) {
    try {
      work(index);
    } catch (const Stopped&) {
      return;
    } catch (...) {
      if (stop_.request_stop()) throw;
    }
  });
}

}  // namespace assay
